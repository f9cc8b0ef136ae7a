//! Reading and writing signals as Modbus bits and registers.

use std::collections::BTreeMap;

use twinstep_base::{Kind, Value};

use super::encoding::Encoding;
use crate::{Signal, Simulation};

/// One of Modbus's four address spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Coils,
    DiscreteInputs,
    HoldingRegisters,
    InputRegisters,
}

/// Why a request changed nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Address,
    Value,
}

#[derive(Clone)]
pub(super) struct Point {
    pub name: String,
    pub signal: Signal,
    /// A bit is a register that holds 0 or 1.
    pub encoding: Encoding,
    /// Counts of the register for one unit of the signal.
    pub gain: f64,
}

/// The Modbus server that a scene asks for.
pub struct Registers {
    pub port: u16,
    pub(super) is_low_word_first: bool,
    /// By first address.
    pub(super) points: BTreeMap<(Table, usize), Point>,
}

impl Registers {
    /// The point that covers `address`, and where it starts.
    pub(super) fn covering(&self, table: Table, address: usize) -> Option<(usize, &Point)> {
        let (&(_, start), point) = self.points.range((table, 0)..=(table, address)).next_back()?;
        (address < start + point.encoding.registers()).then_some((start, point))
    }

    /// How far up its number the register at `offset` in a point lies, in bits.
    fn shift(&self, point: &Point, offset: usize) -> usize {
        16 * if self.is_low_word_first { offset } else { point.encoding.registers() - 1 - offset }
    }

    fn check_block(&self, table: Table, first: usize, count: usize) -> Result<(), Refusal> {
        let has_point = (first..first + count).any(|address| self.covering(table, address).is_some());
        if has_point && first + count <= 1 << 16 { Ok(()) } else { Err(Refusal::Address) }
    }

    /// Masters poll in blocks, so a gap between points reads as 0. A block with no point is refused.
    pub fn read(
        &self,
        simulation: &Simulation,
        table: Table,
        first: u16,
        count: u16,
    ) -> Result<Vec<u16>, Refusal> {
        let (first, count) = (usize::from(first), usize::from(count));
        self.check_block(table, first, count)?;
        let register = |address| {
            let Some((start, point)) = self.covering(table, address) else { return 0 };
            let value = simulation.read(point.signal);
            let value = if point.gain == 1.0 { value } else { Value::Real(value.number() * point.gain) };
            (point.encoding.encode(&value) >> self.shift(point, address - start)) as u16
        };
        Ok((first..first + count).map(register).collect())
    }

    /// The signals to set for a write. A gap takes only 0, and a number in several registers is written whole.
    pub fn changes(
        &self,
        simulation: &Simulation,
        table: Table,
        first: u16,
        words: &[u16],
    ) -> Result<Vec<(&str, Value)>, Refusal> {
        let first = usize::from(first);
        self.check_block(table, first, words.len())?;
        let (mut changes, mut at) = (vec![], 0);
        while at < words.len() {
            let Some((start, point)) = self.covering(table, first + at) else {
                (words[at] == 0).then_some(()).ok_or(Refusal::Address)?;
                at += 1;
                continue;
            };
            let own = words
                .get(at..at + point.encoding.registers())
                .filter(|_| start == first + at && point.signal.is_settable());
            let own = own.ok_or(Refusal::Address)?;
            let bits = own
                .iter()
                .enumerate()
                .map(|(offset, word)| u64::from(*word) << self.shift(point, offset))
                .sum();
            let value = simulation
                .model()
                .convert(point.signal, &point.unscaled(bits))
                .map_err(|_| Refusal::Value)?;
            // A master repeats its outputs in every cycle; only what changes needs a place in the log.
            if simulation.is_forced(point.signal) || simulation.read(point.signal) != value {
                changes.push((point.name.as_str(), value));
            }
            at += own.len();
        }
        Ok(changes)
    }
}

impl Point {
    fn unscaled(&self, bits: u64) -> Value {
        let value = self.encoding.decode(bits);
        match self.signal.kind() {
            _ if self.gain == 1.0 => value,
            Kind::Int => Value::Int((value.number() / self.gain).round() as i64),
            _ => Value::Real(value.number() / self.gain),
        }
    }
}
