//! Dispatch for calls of a few nanoseconds.
//!
//! [`dispatch!`](super::dispatch) and the usual checks of arguments cost about 3 ns, which is as
//! long as such a call takes in all.

/// `jump!(|isa, x: X, ...| -> R { body })` compiles the body once for each back end, as a function
/// of the named variables, and calls the version for the back end in use. In a C function with the
/// same arguments, that is one indirect jump: they stay in their registers, and nothing is pushed.
///
/// Even that jump and the wide registers' fixed costs take longer than a few elements do. So with
/// `if condition,` in front, the body runs in place on the baseline when the condition holds.
///
/// The body must not panic, which would abort the process.
///
/// # Safety
/// The body is an unsafe context, so the macro must be used in one too. Its user meets the duties
/// of whatever the body calls.
macro_rules! jump {
    (if $is_short:expr, |$isa:ident, $($argument:ident: $type:ty),*| $(-> $result:ty)? $body:block) => {
        if $is_short {
            let $isa = $crate::isa::Baseline;
            $body
        } else {
            $crate::isa::out_of_line();
            $crate::isa::jump!(|$isa, $($argument: $type),*| $(-> $result)? $body)
        }
    };
    (|$isa:ident, $($argument:ident: $type:ty),*| $(-> $result:ty)? $body:block) => {{
        /// Indexed by the level.
        static VERSIONS: [unsafe extern "C" fn($($type),*) $(-> $result)?; 4] =
            [first_use, baseline, avx2, avx512];

        #[cold]
        #[allow(unsafe_op_in_unsafe_fn)]
        unsafe extern "C" fn first_use($($argument: $type),*) $(-> $result)? {
            VERSIONS[$crate::isa::level() as usize]($($argument),*)
        }

        #[allow(unsafe_op_in_unsafe_fn)]
        unsafe extern "C" fn baseline($($argument: $type),*) $(-> $result)? {
            let $isa = $crate::isa::Baseline;
            $body
        }

        #[cfg(target_arch = "x86_64")]
        $crate::isa::x86::with_avx2! {
            #[allow(unsafe_op_in_unsafe_fn)]
            unsafe extern "C" fn avx2($($argument: $type),*) $(-> $result)? {
                // SAFETY: the level in use never exceeds what the CPU supports.
                let $isa = unsafe { $crate::isa::x86::Avx2::new_unchecked() };
                $body
            }
        }
        #[cfg(target_arch = "x86_64")]
        $crate::isa::x86::with_avx512! {
            #[allow(unsafe_op_in_unsafe_fn)]
            unsafe extern "C" fn avx512($($argument: $type),*) $(-> $result)? {
                // SAFETY: the level in use never exceeds what the CPU supports.
                let $isa = unsafe { $crate::isa::x86::Avx512::new_unchecked() };
                $body
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        use {baseline as avx2, baseline as avx512};

        VERSIONS[$crate::isa::level_if_chosen()]($($argument),*)
    }};
}

pub(crate) use jump;
