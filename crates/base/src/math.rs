//! Transcendental functions that give the same bits on every platform.
//!
//! `+ - * /`, `sqrt`, `mul_add`, `abs` and rounding are exact in IEEE 754, so the standard library's are fine.

pub use libm::{
    acos, acosh, asin, asinh, atan, atan2, atanh, cbrt, cos, cosh, exp, exp2, expm1, hypot, log as ln,
    log1p as ln_1p, log2, log10, pow, sin, sincos as sin_cos, sinh, tan, tanh,
};
