//! Code that runs when a thread ends, which may be after the host's `dlclose`.

#[cfg(target_os = "linux")]
use std::ffi::c_void;
#[cfg(target_os = "linux")]
use std::sync::atomic::{AtomicU32, Ordering};

/// Frees what a thread has kept in a thread-local that has no destructor.
///
/// On Linux this is the destructor of a `pthread_key`. A thread-local's own destructor would not
/// do: glibc runs those before the destructors of keys, so memory would leak if one of the host's
/// key destructors called this library.
pub struct ExitHook {
    free: fn(),
    #[cfg(target_os = "linux")]
    key: AtomicU32,
}

#[cfg(target_os = "linux")]
impl ExitHook {
    const NO_KEY: libc::pthread_key_t = !0;

    pub const fn new(free: fn()) -> Self {
        Self { free, key: AtomicU32::new(Self::NO_KEY) }
    }

    /// Arranges for the hook to be called once when this thread ends. Returns whether that
    /// succeeded.
    #[inline(never)]
    pub fn arm(&'static self) -> bool {
        let hook = std::ptr::from_ref(self).cast();
        // SAFETY: the key exists, and its destructor expects a static hook.
        self.key().is_some_and(|key| unsafe { libc::pthread_setspecific(key, hook) } == 0)
    }

    /// Makes the key on first use, without a lock that `fork` could leave held.
    fn key(&self) -> Option<libc::pthread_key_t> {
        unsafe extern "C" fn call(hook: *mut c_void) {
            // SAFETY: only `arm` gives the key a value.
            (unsafe { &*hook.cast::<ExitHook>() }.free)();
        }
        let mut key = self.key.load(Ordering::Acquire);
        if key == Self::NO_KEY {
            // SAFETY: the pointer is to a local key.
            if unsafe { libc::pthread_key_create(&mut key, Some(call)) } != 0 {
                return None;
            }
            let race =
                self.key.compare_exchange(Self::NO_KEY, key, Ordering::AcqRel, Ordering::Acquire);
            if let Err(winner) = race {
                // SAFETY: no thread has used the key that lost.
                unsafe { libc::pthread_key_delete(key) };
                key = winner;
            }
        }
        Some(key)
    }
}

#[cfg(not(target_os = "linux"))]
impl ExitHook {
    pub const fn new(free: fn()) -> Self {
        Self { free }
    }

    /// Arranges for the hook to be called once when this thread ends. Returns whether that
    /// succeeded.
    pub fn arm(&'static self) -> bool {
        struct Armed(&'static ExitHook);
        impl Drop for Armed {
            fn drop(&mut self) {
                (self.0.free)();
            }
        }
        thread_local!(static ARMED: std::cell::RefCell<Vec<Armed>> = Default::default());
        let arm = |armed: &mut Vec<Armed>| {
            if !armed.iter().any(|other| std::ptr::eq(other.0, self)) {
                armed.push(Armed(self));
            }
        };
        ARMED.try_with(|armed| arm(&mut armed.borrow_mut())).is_ok()
    }
}

/// The dynamic loader calls this. It is in the same module as [`ExitHook::arm`], so that a linker
/// which takes `arm` from the static library takes this too.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = stay_loaded;

/// Keeps `dlclose` from unmapping the shared object that contains this code. The pool's workers
/// still run it, and so do the destructors of keys: those of the hooks, and one of the standard
/// library's.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
extern "C" fn stay_loaded() {
    use libc::{RTLD_LAZY, RTLD_NODELETE, RTLD_NOLOAD};
    const RTLD_DL_LINKMAP: libc::c_int = 2;
    /// The start of glibc's `link_map`. The program itself has an empty name.
    #[repr(C)]
    struct LinkMap {
        address: usize,
        name: *const libc::c_char,
    }
    let (mut info, mut object) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut());
    let here = stay_loaded as *const c_void;
    // SAFETY: the results go to locals. If the object is found, its name is a C string.
    unsafe {
        if libc::dladdr1(here, info.as_mut_ptr(), &mut object, RTLD_DL_LINKMAP) != 0 {
            let name = (*object.cast::<LinkMap>()).name;
            if *name != 0 {
                libc::dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
            }
        }
    }
}
