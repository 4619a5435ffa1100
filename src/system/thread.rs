//! A thread that can start while its parent holds the dynamic loader's lock.
//!
//! A constructor that `dlopen` runs holds that lock. One of the standard library's threads would
//! wait for it before it did anything else, as it registers the destructors of thread-locals.

use std::io;

type Work = Box<dyn FnOnce() + Send>;

/// The bytes of a thread's stack.
pub const STACK: usize = 2 << 20;

/// A running thread. Dropping this waits for its end.
#[cfg(unix)]
pub struct Thread {
    handle: libc::pthread_t,
    process: u32,
}

#[cfg(unix)]
// SAFETY: any thread may join another. On some systems the handle is a pointer.
unsafe impl Send for Thread {}

#[cfg(unix)]
impl Thread {
    /// Starts `work`, which must not panic. Tools show up to 15 bytes of the name.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn spawn(name: &str, work: Work) -> io::Result<Self> {
        use std::ffi::c_void;
        use std::mem::MaybeUninit;

        extern "C" fn enter(work: *mut c_void) -> *mut c_void {
            // SAFETY: `spawn` has handed over this box.
            (unsafe { Box::from_raw(work.cast::<Work>()) })();
            std::ptr::null_mut()
        }

        let work = Box::into_raw(Box::new(work));
        let (mut handle, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: the attributes are initialised before their use, and the handle is on success.
        // Without a thread, the box is still ours.
        let handle = unsafe {
            let attributes = attributes.as_mut_ptr();
            libc::pthread_attr_init(attributes);
            libc::pthread_attr_setstacksize(attributes, STACK);
            let error = libc::pthread_create(handle.as_mut_ptr(), attributes, enter, work.cast());
            libc::pthread_attr_destroy(attributes);
            if error != 0 {
                drop(Box::from_raw(work));
                return Err(io::Error::from_raw_os_error(error));
            }
            handle.assume_init()
        };
        #[cfg(target_os = "linux")]
        {
            let mut text = [0u8; 16];
            text.iter_mut().zip(name.bytes().take(15)).for_each(|(place, byte)| *place = byte);
            // SAFETY: the thread has not been joined, and the text ends in a zero.
            unsafe { libc::pthread_setname_np(handle, text.as_ptr().cast()) };
        }
        Ok(Self { handle, process: std::process::id() })
    }
}

#[cfg(unix)]
impl Drop for Thread {
    fn drop(&mut self) {
        // A child of `fork` has the handle, but not the thread.
        if std::process::id() == self.process {
            // SAFETY: the thread belongs to this process, and is joined only here.
            unsafe { libc::pthread_join(self.handle, std::ptr::null_mut()) };
        }
    }
}

/// A running thread. Dropping this waits for its end.
#[cfg(not(unix))]
pub struct Thread(Option<std::thread::JoinHandle<()>>);

#[cfg(not(unix))]
impl Thread {
    /// Starts `work`, which must not panic.
    pub fn spawn(name: &str, work: Work) -> io::Result<Self> {
        let builder = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK);
        builder.spawn(work).map(|handle| Self(Some(handle)))
    }
}

#[cfg(not(unix))]
impl Drop for Thread {
    fn drop(&mut self) {
        _ = self.0.take().map(std::thread::JoinHandle::join);
    }
}
