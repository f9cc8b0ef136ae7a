//! One JavaScript heap, its limits, and the calls into and out of it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use rquickjs::context::{EvalOptions, intrinsic};
use rquickjs::function::{Args, Rest};
use rquickjs::{Array, Context, Ctx, Exception, Function, Runtime, Value, qjs};
use twinstep_base::{Diagnostic, Fault, FileId, Random, Time};

use crate::exception::{Thrown, UserFile, frame_name};
use crate::{Arguments, portable};

pub(crate) const HEAP_BYTES: usize = 64 << 20;
const STACK_BYTES: usize = 512 << 10;
/// QuickJS reports to us once in this many jumps and calls.
const STEPS_PER_POLL: u32 = 10_000;
const POLLS_PER_CALL: u32 = 5_000;
const CONSOLE_BYTES_PER_CALL: usize = 1 << 20;

/// Everything but `performance` and weak references, which would show the wall clock and the collector.
type Intrinsics = (
    intrinsic::Date,
    intrinsic::Eval,
    intrinsic::RegExpCompiler,
    intrinsic::RegExp,
    intrinsic::Json,
    intrinsic::Proxy,
    intrinsic::MapSet,
    intrinsic::TypedArrays,
    intrinsic::Promise,
);

/// Not a mutex, whose guard belongs to one thread: a call that waits may go on in another.
type Shared<T> = Arc<AtomicRefCell<T>>;

/// What the built-in functions share with the [`Script`].
struct Surroundings {
    now: Time,
    random: Random,
    /// Rejected promises that nothing has caught yet, each with its identity.
    rejections: Vec<(u64, Thrown)>,
}

/// What `console.log` has printed. A copy is the same console, and can be read while the script waits.
#[derive(Clone, Default)]
pub struct Console(Shared<String>);

impl Console {
    /// Moves it to the end of `text`.
    pub fn drain_into(&self, text: &mut String) {
        text.extend(self.0.borrow_mut().drain(..));
    }
}

/// A function of the script, found once by [`Script::callback`].
#[derive(Clone, Copy, Debug)]
pub struct Callback(usize);

/// A JavaScript heap, and the `Host` that its defined functions work on.
pub struct Script<Host> {
    context: Context,
    host: Shared<Host>,
    surroundings: Shared<Surroundings>,
    console: Console,
    allowance: Allowance,
    files: Vec<UserFile>,
}

/// Counts the steps of the call in progress.
#[derive(Clone, Default)]
pub(crate) struct Allowance(Arc<AtomicU32>);

impl Allowance {
    fn renew(&self) {
        self.0.store(0, Relaxed);
    }

    fn poll(&self) -> bool {
        self.0.fetch_add(1, Relaxed);
        self.is_spent()
    }

    fn is_spent(&self) -> bool {
        self.0.load(Relaxed) > POLLS_PER_CALL
    }

    pub fn use_up(&self) {
        self.0.store(POLLS_PER_CALL, Relaxed);
    }
}

impl<Host: Send + Sync + 'static> Script<Host> {
    /// `random` feeds `Math.random`.
    pub fn new(host: Host, random: Random) -> Result<Script<Host>, Fault> {
        let no_engine = |error| Fault::new(format!("the JavaScript engine did not start: {error}"));
        let runtime = Runtime::new().map_err(no_engine)?;
        runtime.set_memory_limit(HEAP_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        let surroundings = Surroundings { now: Time::ZERO, random, rejections: vec![] };
        let mut script = Script {
            context: Context::custom::<Intrinsics>(&runtime).map_err(no_engine)?,
            host: Arc::new(host.into()),
            surroundings: Arc::new(surroundings.into()),
            console: Console::default(),
            allowance: Allowance::default(),
            files: vec![],
        };
        let allowance = script.allowance();
        runtime.set_interrupt_handler(Some(Box::new(move || allowance.poll())));
        script.track_rejections(&runtime);
        script.install_built_ins()?;
        Ok(script)
    }

    fn track_rejections(&self, runtime: &Runtime) {
        let surroundings = self.surroundings.clone();
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                let mut hasher = DefaultHasher::new();
                promise.hash(&mut hasher);
                let identity = hasher.finish();
                let thrown = (!is_handled).then(|| Thrown::of(&ctx, reason));
                let rejections = &mut surroundings.borrow_mut().rejections;
                if let Some(thrown) = thrown {
                    rejections.push((identity, thrown));
                } else if let Some(index) = rejections.iter().rposition(|(other, _)| *other == identity) {
                    rejections.remove(index);
                }
            },
        )));
    }

    fn install_built_ins(&mut self) -> Result<(), Fault> {
        self.enter(|ctx| {
            // The array holds every `Callback`.
            let _ = ctx.store_userdata(Array::new(ctx.clone())?);
            portable::replace_maths(ctx)
        })?;
        self.define_on(self.surroundings.clone(), "__seconds", |s, _| Ok(s.now.seconds()))?;
        self.define_on(self.surroundings.clone(), "__random", |s, _| Ok(s.random.uniform()))?;
        self.define_on(self.console.0.clone(), "__write", |printed, arguments| {
            *printed += &arguments.text(0);
            match printed.len() {
                ..=CONSOLE_BYTES_PER_CALL => Ok(0.0),
                _ => Err("more than 1 MB was printed in one instant".into()),
            }
        })?;
        self.run_prelude(include_str!("portable.js"))?;
        self.run_prelude(include_str!("console.js"))
    }

    /// Makes a global function. An `Err` is thrown in the script as an `Error` with that message.
    pub fn define(
        &mut self,
        name: &str,
        function: impl Fn(&mut Host, &Arguments) -> Result<f64, String> + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        self.define_on(self.host.clone(), name, function)
    }

    fn define_on<T: Send + Sync + 'static>(
        &mut self,
        target: Shared<T>,
        name: &str,
        function: impl Fn(&mut T, &Arguments) -> Result<f64, String> + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        self.enter(|ctx| {
            let native = move |ctx: Ctx, values: Rest<Value>| {
                let result = function(&mut target.borrow_mut(), &Arguments(values.0));
                result.map_err(|message| Exception::throw_message(&ctx, &message))
            };
            ctx.globals().set(name, Function::new(ctx.clone(), native)?.with_name(name)?)
        })
    }

    /// Runs JavaScript of our own. A fault never points into it, but at the user's line that called it.
    pub fn run_prelude(&mut self, text: &str) -> Result<(), Fault> {
        self.evaluate("built-in".into(), text)
    }

    /// Runs the top level of a user's file, whose whole text is `text`.
    pub fn run(&mut self, file: FileId, text: &str) -> Result<(), Fault> {
        self.files.push(UserFile { id: file, text: text.into(), prefix: 0 });
        self.evaluate(frame_name(self.files.len() - 1), text)
    }

    fn evaluate(&mut self, name: String, text: &str) -> Result<(), Fault> {
        self.enter(|ctx| ctx.eval_with_options(text, options(name)))
    }

    /// The function that the expression `name` gives, such as `step` or `circuit.step`, if there is one.
    pub fn callback(&mut self, name: &str) -> Option<Callback> {
        let found = self.enter(|ctx| {
            let function: Function = ctx.eval(name)?;
            let callbacks = callbacks(ctx)?;
            callbacks.set(callbacks.len(), function)?;
            Ok(Callback(callbacks.len() - 1))
        });
        found.ok()
    }

    /// Calls it, then runs the promises that it settled. A result that is no number or boolean is NaN.
    pub fn call(&mut self, callback: Callback, arguments: &[f64]) -> Result<f64, Fault> {
        self.enter(|ctx| {
            let mut list = Args::new(ctx.clone(), arguments.len());
            list.push_args(arguments.iter().copied())?;
            let result: Value = callbacks(ctx)?.get::<Function>(callback.0)?.call_arg(list)?;
            Ok(result.as_number().or(result.as_bool().map(f64::from)).unwrap_or(f64::NAN))
        })
    }

    /// Does `work` with a fresh allowance of steps.
    fn enter<T>(&mut self, work: impl FnOnce(&Ctx) -> rquickjs::Result<T>) -> Result<T, Fault> {
        self.allowance.renew();
        let result: Result<T, Thrown> = self.with_context(|ctx| {
            let value = work(&ctx).map_err(|error| match error {
                rquickjs::Error::Exception => Thrown::of(&ctx, ctx.catch()),
                other => Thrown { text: other.to_string(), stack: None },
            })?;
            ctx.drain_jobs()
                .map_err(|error| Thrown::of(&ctx, error.into_value(&ctx).unwrap_or_else(|_| ctx.catch())))?;
            Ok(value)
        });
        let rejection = self.surroundings.borrow_mut().rejections.drain(..).next();
        match (result, rejection) {
            (Err(thrown), _) | (_, Some((_, thrown))) if self.allowance.is_spent() => {
                Err(endless().at(thrown.loop_span(&self.files)))
            }
            (Err(thrown), _) | (_, Some((_, thrown))) => Err(thrown.fault(&self.files)),
            _ if self.allowance.is_spent() => Err(endless()),
            (Ok(value), None) => Ok(value),
        }
    }

    /// As `Context::with`, but without the runtime's mutex: see [`Shared`].
    #[allow(unsafe_code)]
    fn with_context<T>(&mut self, work: impl FnOnce(Ctx) -> T) -> T {
        // SAFETY: the context is the only handle on its runtime and is never cloned, so `&mut self` excludes all
        // that the mutex would. `work` is generic over the lifetime, so no value of the heap can leave it.
        work(unsafe {
            qjs::JS_UpdateStackTop(self.context.get_runtime_ptr());
            Ctx::from_raw(self.context.as_raw())
        })
    }

    pub(crate) fn allowance(&self) -> Allowance {
        self.allowance.clone()
    }

    /// Let go of it before calling into the script.
    pub fn host(&self) -> AtomicRefMut<'_, Host> {
        self.host.borrow_mut()
    }

    /// What `Date` reads.
    pub fn set_time(&mut self, now: Time) {
        self.surroundings.borrow_mut().now = now;
    }

    pub fn console(&self) -> &Console {
        &self.console
    }
}

fn endless() -> Fault {
    Fault::new(format!(
        "the script is in an endless loop: it took {} million steps without returning",
        POLLS_PER_CALL * STEPS_PER_POLL / 1_000_000
    ))
}

fn callbacks<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Array<'js>> {
    ctx.userdata::<Array>().map(|array| array.clone()).ok_or(rquickjs::Error::Unknown)
}

fn options(name: String) -> EvalOptions {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(name);
    options
}

/// Parses a user's file and runs none of it.
pub fn check_syntax(file: FileId, text: &str) -> Result<(), Diagnostic> {
    const STOP: &str = "throw 0;";
    if text.contains('\0') {
        return Err(Diagnostic::error("the script holds a NUL byte, so it is not JavaScript text"));
    }
    let mut script = Script::new((), Random::new(0, "")).map_err(|fault| Diagnostic::error(fault.message))?;
    // A `#!` line is a comment only at the very start.
    let body = text.strip_prefix("#!").map_or(text.into(), |rest| format!("//{rest}"));
    script.with_context(|ctx| {
        let _ = ctx.eval_with_options::<(), _>(format!("{STOP}{body}"), options(frame_name(0)));
        let thrown = ctx.catch();
        if thrown.as_int() == Some(0) {
            return Ok(());
        }
        let thrown = Thrown::of(&ctx, thrown);
        let span = thrown.span(&[UserFile { id: file, text: text.into(), prefix: STOP.len() }]);
        Err(Diagnostic::error(thrown.text).at(span))
    })
}
