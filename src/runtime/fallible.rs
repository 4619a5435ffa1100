//! `Box::new` and `format!` that give `None` where the standard ones would abort the process.

use std::alloc::{Layout, alloc};
use std::fmt::{self, Display, Write};
use std::ptr::NonNull;

/// `value` on the heap, if that has room.
pub fn try_box<T>(value: T) -> Option<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the layout is not empty, and is the one that a `Box<T>` frees.
    unsafe {
        let place = NonNull::new(alloc(Layout::new::<T>()))?.cast::<T>();
        place.write(value);
        Some(Box::from_raw(place.as_ptr()))
    }
}

/// `text` as a string, if the heap has room.
pub fn try_format(text: &dyn Display) -> Option<String> {
    struct Growing(String);

    impl Write for Growing {
        fn write_str(&mut self, more: &str) -> fmt::Result {
            self.0.try_reserve(more.len()).map_err(|_| fmt::Error)?;
            self.0.write_str(more)
        }
    }

    let mut string = Growing(String::new());
    write!(string, "{text}").ok().map(|()| string.0)
}
