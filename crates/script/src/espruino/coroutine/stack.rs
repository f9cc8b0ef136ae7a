//! A turn is a change of stack, which takes nanoseconds where a change of thread takes microseconds.
#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::AtomicPtr;

use corosensei::Yielder;
use corosensei::stack::DefaultStack;

/// Dropping it lets the body run to its end.
pub struct Coroutine<In: 'static, Out: 'static>(corosensei::Coroutine<Option<In>, Out, ()>);

// SAFETY: the caller of `new` has promised that all on the paused stack may change threads.
unsafe impl<In: Send, Out: Send> Send for Coroutine<In, Out> {}

/// The body's end.
pub struct Pause<In, Out>(AtomicPtr<Yielder<Option<In>, Out>>);

impl<In: Send, Out: Send> Coroutine<In, Out> {
    /// `body` starts in the first turn.
    ///
    /// # Safety
    /// `body` must keep its [`Pause`] to itself, and hold nothing over a pause that belongs to a thread.
    pub unsafe fn new(body: impl FnOnce(Pause<In, Out>, In) + Send + 'static) -> io::Result<Self> {
        let stack = DefaultStack::new(super::STACK_BYTES)?;
        Ok(Coroutine(corosensei::Coroutine::with_stack(stack, |yielder, first: Option<In>| {
            if let Some(first) = first {
                body(Pause(AtomicPtr::new(std::ptr::from_ref(yielder).cast_mut())), first);
            }
        })))
    }

    /// Runs the body until it pauses. `None` once it has ended.
    pub fn resume(&mut self, input: In) -> Option<Out> {
        if self.0.done() { None } else { self.0.resume(Some(input)).as_yield() }
    }
}

impl<In, Out> Drop for Coroutine<In, Out> {
    /// The library would unwind the stack, which frames of C do not allow.
    fn drop(&mut self) {
        while !self.0.done() {
            self.0.resume(None);
        }
    }
}

impl<In, Out> Pause<In, Out> {
    /// Ends the turn, and gives the next one's input. `None` asks the body to end.
    pub fn pass(&mut self, output: Out) -> Option<In> {
        // SAFETY: only the body has this, and the yielder outlives the body.
        unsafe { &**self.0.get_mut() }.suspend(output)
    }
}
