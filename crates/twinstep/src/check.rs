//! `twinstep check` and `twinstep signals`: looking at a scene without running it.

use crate::Exit;
use crate::scene_args::{SceneArgs, refuse_scene};
use crate::terminal::{self, count, say};

pub fn check(args: &SceneArgs) -> Result<(), Exit> {
    let model = args.load()?;
    for test in 0..model.tests().len() {
        model.for_test(test).map_err(|error| refuse_scene(&error))?;
    }
    let (tests, warnings) = (count(model.tests().len(), "test"), count(model.warnings().len(), "warning"));
    say!("{}: ok, with a tick of {}, {tests} and {warnings}", args.file.display(), model.tick())
}

#[derive(clap::Args)]
pub struct SignalsArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// Which signals; `*` matches any text
    #[arg(default_value = "*")]
    pattern: String,
}

pub fn signals(args: &SignalsArgs) -> Result<(), Exit> {
    let model = args.scene.load()?;
    let signals = model.signals_matching(&args.pattern).map_err(terminal::refuse)?;
    let width = signals.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(60);
    signals.iter().try_for_each(|(name, signal)| {
        say!(
            "{name:width$}  {}{}",
            model.type_name(*signal),
            if signal.is_settable() { "" } else { ", read-only" }
        )
    })
}
