//! Runs a loop over points with the widest vector instructions that the processor has.
//!
//! The loops work point by point with `+ - * /`, `sqrt` and comparisons, which IEEE 754 defines exactly and Rust
//! never fuses or reorders; what they sum, they sum in [`LANES`] fixed columns. So the width changes no bit.

use crate::algebra::Vec3;

pub const LANES: usize = 8;

/// `work` and all that it calls must be `#[inline(always)]`, or they are compiled for the baseline.
#[inline(always)]
pub fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "a 64 x 64 sheet runs 2 times as fast with AVX2, 3.8 with AVX-512")]
    {
        #[target_feature(enable = "avx512f,avx512dq,avx512vl")]
        fn avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        #[target_feature(enable = "avx2")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        if is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
        {
            // SAFETY: the function asks only for these three features, which the processor has.
            return unsafe { avx512(work) };
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: likewise.
            return unsafe { avx2(work) };
        }
    }
    work()
}

/// `Vec3::length` takes its root from libm, in a way that the compiler cannot spread over lanes.
#[inline(always)]
pub fn length(vector: Vec3) -> f64 {
    vector.length_squared().sqrt()
}

/// Unlike `f64::max`, one instruction.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
