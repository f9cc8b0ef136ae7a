//! Code that runs in turns with its caller, and can pause however deep it is.

#[cfg_attr(not(all(windows, target_arch = "aarch64")), path = "stack.rs")]
#[cfg_attr(all(windows, target_arch = "aarch64"), path = "thread.rs")]
mod way;

pub use way::{Coroutine, Pause};

const STACK_BYTES: usize = 4 << 20;
