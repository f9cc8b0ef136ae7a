//! The few numeric functions that `api.js` builds Espruino's API from.

use twinstep_base::{Fault, Time};

use super::hardware::{Hardware, Watch};
use super::pins::{MODES, Mode, PIN_COUNT, Pwm, has_converter, has_dac, pin_name};
use crate::{Arguments, Script};

const DEFAULT_HERTZ: f64 = 1000.0;
const HIGHEST_HERTZ: f64 = 1e6;
/// Espruino's shortest timer, in milliseconds.
const SHORTEST_TIMER: f64 = 0.1;

type Native = fn(&mut Hardware, &Arguments) -> Result<f64, String>;

pub fn define(script: &mut Script<Hardware>) -> Result<(), Fault> {
    let natives: [(&str, Native); 12] = [
        ("__time", |hardware, _| Ok(hardware.seconds(hardware.now))),
        ("__timer", start_timer),
        ("__watch", watch),
        ("__cancel", cancel),
        ("__setMode", set_mode),
        ("__mode", |hardware, arguments| Ok(f64::from(hardware.pins[pin(arguments, 0)?].mode as u8))),
        ("__latch", |hardware, arguments| Ok(hardware.pins[pin(arguments, 0)?].latch.into())),
        ("__read", |hardware, arguments| read(hardware, arguments, Mode::Input)),
        ("__analogRead", |hardware, arguments| read(hardware, arguments, Mode::Analog)),
        ("__set", write),
        ("__pulse", pulse),
        ("__analogWrite", analog_write),
    ];
    natives.into_iter().try_for_each(|(name, native)| {
        script.define(name, move |hardware, arguments| {
            hardware.check_room()?;
            native(hardware, arguments)
        })
    })
}

fn pin(arguments: &Arguments, index: usize) -> Result<usize, String> {
    let number = arguments.number(index);
    (0.0..PIN_COUNT as f64).contains(&number).then_some(number as usize).ok_or_else(|| "Invalid pin".into())
}

/// Longer than the clock reaches is never.
fn milliseconds(count: f64) -> Time {
    Time::from_seconds(count.max(0.0) / 1000.0).unwrap_or(Time::NEVER)
}

fn id(arguments: &Arguments) -> u32 {
    (arguments.number(0) as u32).min(u32::MAX - 1)
}

fn start_timer(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    let delay = milliseconds(arguments.number(1).max(SHORTEST_TIMER));
    hardware.start_timer(id(arguments), delay, arguments.number(2) != 0.0);
    Ok(0.0)
}

fn watch(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    let (watched, debounce) = (pin(arguments, 1)?, milliseconds(arguments.number(2)));
    hardware.pins[watched].use_as(Mode::Input);
    hardware.update(watched);
    let (level, data) = (hardware.pins[watched].level, pin(arguments, 3).ok());
    hardware.watch(id(arguments), Watch { pin: watched, debounce, data, level, since: hardware.now });
    Ok(0.0)
}

fn cancel(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    hardware.cancel(id(arguments));
    Ok(0.0)
}

fn set_mode(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    let index = pin(arguments, 0)?;
    let pin = &mut hardware.pins[index];
    pin.is_manual = arguments.number(2) != 0.0;
    if let Some(&mode) = MODES.get(arguments.number(1) as usize) {
        // The circuit is solved after the script returns. Until then the pull is the best guess at the level.
        if pin.is_wired && mode != pin.mode && matches!(mode, Mode::InputPullUp | Mode::InputPullDown) {
            pin.outside = None;
        }
        (pin.mode, pin.dac) = (mode, None);
    }
    hardware.update(index);
    Ok(0.0)
}

fn read(hardware: &mut Hardware, arguments: &Arguments, mode: Mode) -> Result<f64, String> {
    let pin = pin(arguments, 0)?;
    if mode == Mode::Analog && !has_converter(pin) {
        return Err(format!("{} is not an analog input: use A0 to A7, B0, B1 or C0 to C5", pin_name(pin)));
    }
    hardware.pins[pin].use_as(mode);
    hardware.update(pin);
    Ok(if mode == Mode::Analog { hardware.pins[pin].convert() } else { hardware.pins[pin].level.into() })
}

fn write(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    hardware.write(pin(arguments, 0)?, arguments.number(1) != 0.0);
    Ok(0.0)
}

fn pulse(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    let (pin, width) = (pin(arguments, 0)?, arguments.finite(2, "the pulse time")?);
    if width < 0.0 {
        return Err("the pulse time is less than 0".into());
    } else if width > 0.0 {
        hardware.pulse(pin, arguments.number(1) != 0.0, milliseconds(width));
    }
    Ok(0.0)
}

fn analog_write(hardware: &mut Hardware, arguments: &Arguments) -> Result<f64, String> {
    let (pin, duty) = (pin(arguments, 0)?, arguments.finite(1, "the value")?.clamp(0.0, 1.0));
    let hertz = Some(arguments.number(2)).filter(|&hertz| hertz > 0.0);
    if hertz.is_some_and(|hertz| hertz > HIGHEST_HERTZ) {
        return Err("PWM above 1 MHz is not simulated".into());
    }
    if hertz.is_none() && has_dac(pin) && arguments.number(3) == 0.0 {
        hardware.stop_pwm(pin);
        hardware.pins[pin].dac = Some(duty);
        hardware.update(pin);
    } else {
        let period = 1000.0 / hertz.unwrap_or(DEFAULT_HERTZ);
        hardware.start_pwm(pin, Pwm { period: milliseconds(period), high: milliseconds(period * duty) });
    }
    Ok(0.0)
}
