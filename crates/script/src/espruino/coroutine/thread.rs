//! The same as `stack.rs`, by a thread, for a system on which corosensei cannot change stacks.
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{io, thread};

pub struct Coroutine<In, Out>(Pause<Out, In>);

pub struct Pause<In, Out>(SyncSender<Out>, Mutex<Receiver<In>>);

impl<In: Send + 'static, Out: Send + 'static> Coroutine<In, Out> {
    /// # Safety
    /// Nothing is asked here.
    pub unsafe fn new(body: impl FnOnce(Pause<In, Out>, In) + Send + 'static) -> io::Result<Self> {
        let ((give_input, inputs), (give_output, outputs)) = (sync_channel(1), sync_channel(1));
        thread::Builder::new().stack_size(super::STACK_BYTES).spawn(|| {
            if let Ok(first) = inputs.recv() {
                body(Pause(give_output, Mutex::new(inputs)), first);
            }
        })?;
        Ok(Coroutine(Pause(give_input, Mutex::new(outputs))))
    }

    pub fn resume(&mut self, input: In) -> Option<Out> {
        self.0.pass(input)
    }
}

impl<In, Out> Pause<In, Out> {
    pub fn pass(&mut self, output: Out) -> Option<In> {
        self.0.send(output).ok()?;
        self.1.get_mut().ok()?.recv().ok()
    }
}
