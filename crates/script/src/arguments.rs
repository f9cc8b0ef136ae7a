//! What a script passes to a function of its host.

use rquickjs::{Coerced, Value};

/// Each argument converts as JavaScript would. One that is left out is `undefined`.
pub struct Arguments<'js>(pub(crate) Vec<Value<'js>>);

impl Arguments<'_> {
    /// Objects count as NaN: their `valueOf` could call the host again while it is borrowed.
    pub fn number(&self, index: usize) -> f64 {
        let primitive = self.0.get(index).filter(|value| !value.is_object());
        primitive
            .and_then(|value| value.as_number().or_else(|| Some(value.get::<Coerced<f64>>().ok()?.0)))
            .unwrap_or(f64::NAN)
    }

    /// Like [`Self::number`], but NaN and the infinities are refused, naming the argument as `what`.
    pub fn finite(&self, index: usize, what: &str) -> Result<f64, String> {
        Some(self.number(index))
            .filter(|x| x.is_finite())
            .ok_or_else(|| format!("{what} is not a finite number"))
    }

    /// Empty unless the argument is a string.
    pub fn text(&self, index: usize) -> String {
        self.0.get(index).and_then(|value| value.as_string()?.to_string().ok()).unwrap_or_default()
    }
}
