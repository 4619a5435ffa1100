//! Dispatch for calls of a few nanoseconds, where [`dispatch!`](super::dispatch) would show.

/// `jump!(|isa, x: X, ...| -> R { body })` compiles the body once for each back end, as a function
/// of the named variables, and calls the one in use. In a C function with the same arguments that
/// is one indirect jump: they stay in their registers, and nothing is pushed.
///
/// The body is an unsafe context, so the macro is unsafe to use. It must not panic, which would
/// abort.
macro_rules! jump {
    (|$isa:ident, $($argument:ident: $type:ty),*| $(-> $result:ty)? $body:block) => {{
        /// Indexed by the level.
        static VERSIONS: [unsafe extern "C" fn($($type),*) $(-> $result)?; 4] =
            [first_use, baseline, avx2, avx512];

        #[cold]
        unsafe extern "C" fn first_use($($argument: $type),*) $(-> $result)? {
            // SAFETY: as for the call below.
            unsafe { VERSIONS[$crate::isa::level() as usize]($($argument),*) }
        }

        unsafe extern "C" fn baseline($($argument: $type),*) $(-> $result)? {
            // SAFETY: the macro's user vouches for the body.
            unsafe {
                let $isa = $crate::isa::Baseline;
                $body
            }
        }

        // The level in use never exceeds what the CPU supports, which proves these tokens.
        #[cfg(target_arch = "x86_64")]
        $crate::isa::x86::with_avx2! {
            unsafe extern "C" fn avx2($($argument: $type),*) $(-> $result)? {
                // SAFETY: the macro's user vouches for the body.
                unsafe {
                    let $isa = $crate::isa::x86::Avx2::new_unchecked();
                    $body
                }
            }
        }
        #[cfg(target_arch = "x86_64")]
        $crate::isa::x86::with_avx512! {
            unsafe extern "C" fn avx512($($argument: $type),*) $(-> $result)? {
                // SAFETY: the macro's user vouches for the body.
                unsafe {
                    let $isa = $crate::isa::x86::Avx512::new_unchecked();
                    $body
                }
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        use {baseline as avx2, baseline as avx512};

        VERSIONS[$crate::isa::level_if_chosen()]($($argument),*)
    }};
}

pub(crate) use jump;
