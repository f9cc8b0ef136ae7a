//! Signal values in JSON.

use serde_json::json;
use twinstep_base::Value;

/// A number that is not finite becomes `null`.
pub fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Bool(on) => json!(on),
        Value::Int(number) => json!(number),
        Value::Uint(number) => json!(number),
        // By way of its digits, so that 0.1 stays 0.1.
        Value::Single(number) => json!(number.to_string().parse::<f64>().ok()),
        Value::Real(number) => json!(number),
        Value::Text(text) => json!(text),
    }
}

/// `None` for `null`, an array or an object.
pub fn from_json(json: &serde_json::Value) -> Option<Value> {
    let number = || {
        json.as_i64().map(Value::Int).or(json.as_u64().map(Value::Uint)).or(json.as_f64().map(Value::Real))
    };
    json.as_bool().map(Value::Bool).or_else(number).or_else(|| Some(Value::Text(json.as_str()?.to_owned())))
}
