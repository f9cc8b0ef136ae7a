//! Numbers as 16-bit Modbus registers.

use schemars::JsonSchema;
use serde::Deserialize;
use twinstep_base::Value;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(super) enum Encoding {
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Float32,
    Float64,
}

impl Encoding {
    /// What holds a value of this Structured Text type whole.
    pub fn for_type(name: &str, is_real: bool) -> Encoding {
        match name {
            "UINT" | "WORD" => Encoding::Uint16,
            "DINT" | "LINT" => Encoding::Int32,
            "UDINT" | "DWORD" | "ULINT" | "LWORD" | "TIME" => Encoding::Uint32,
            _ if is_real => Encoding::Float32,
            _ => Encoding::Int16,
        }
    }

    /// The same kind of number in four registers.
    pub fn widened(self) -> Encoding {
        match self {
            Encoding::Int16 | Encoding::Int32 | Encoding::Int64 => Encoding::Int64,
            Encoding::Uint16 | Encoding::Uint32 | Encoding::Uint64 => Encoding::Uint64,
            Encoding::Float32 | Encoding::Float64 => Encoding::Float64,
        }
    }

    pub fn registers(self) -> usize {
        match self {
            Encoding::Int16 | Encoding::Uint16 => 1,
            Encoding::Int32 | Encoding::Uint32 | Encoding::Float32 => 2,
            Encoding::Int64 | Encoding::Uint64 | Encoding::Float64 => 4,
        }
    }

    /// An integer takes the nearest value that it can hold, as a transmitter saturates.
    pub fn encode(self, value: &Value) -> u64 {
        let whole = value.number().round();
        match (self, value) {
            (Encoding::Int16, _) => u64::from((whole as i16).cast_unsigned()),
            (Encoding::Uint16, _) => u64::from(whole as u16),
            (Encoding::Int32, _) => u64::from((whole as i32).cast_unsigned()),
            (Encoding::Uint32, _) => u64::from(whole as u32),
            (Encoding::Int64, Value::Int(exact)) => exact.cast_unsigned(),
            (Encoding::Int64, _) => (whole as i64).cast_unsigned(),
            (Encoding::Uint64, Value::Uint(exact)) => *exact,
            (Encoding::Uint64, _) => whole as u64,
            (Encoding::Float32, _) => u64::from((value.number() as f32).to_bits()),
            (Encoding::Float64, _) => value.number().to_bits(),
        }
    }

    pub fn decode(self, bits: u64) -> Value {
        match self {
            Encoding::Int16 => Value::Int(i64::from(bits as i16)),
            Encoding::Int32 => Value::Int(i64::from(bits as i32)),
            Encoding::Uint16 | Encoding::Uint32 | Encoding::Int64 => Value::Int(bits.cast_signed()),
            Encoding::Uint64 => Value::Uint(bits),
            Encoding::Float32 => Value::Real(f64::from(f32::from_bits(bits as u32))),
            Encoding::Float64 => Value::Real(f64::from_bits(bits)),
        }
    }
}
