//! Control flow, and moving bytes.

use wasm_encoder::{MemArg, ValType};

use super::function::{Address, Emitter, Home};
use super::{Global, value_type};
use crate::ir::{Base, Binary, Expr, Place, Scalar, Stmt, Switch};

/// Up to this many bytes are moved in line, which beats a call into the runtime.
const SHORT_RUN: u32 = 512;

pub fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, memory_index: 0 }
}

/// The widest moves that cover `size` bytes, each as its offset and width.
fn chunks(size: u32) -> impl Iterator<Item = (u32, u32)> {
    let width = 1 << size.max(1).ilog2().min(4);
    (0..size).step_by(width as usize).map(move |offset| (offset.min(size - width), width))
}

impl Emitter<'_, '_> {
    pub fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    /// The statements that give code.
    fn effective<'s>(&self, block: &'s [Stmt]) -> impl Iterator<Item = &'s Stmt> + use<'s> {
        let counts = self.context.counters.is_some();
        block.iter().filter(move |statement| counts || !matches!(statement, Stmt::Count(_)))
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Store(scalar, place, value) => self.assign(*scalar, place, value),
            Stmt::Copy { to, from, size } => self.copy(to, from, *size),
            Stmt::Zero(place, size) => {
                let (address, held) = self.hold_address(place);
                self.zero(address, *size);
                held.into_iter().for_each(|local| self.release(local));
            }
            Stmt::Call(call) => self.call(call),
            Stmt::Discard(value) => {
                self.expression(value);
                self.op().drop();
            }
            Stmt::If(arms, otherwise) => self.branch(arms, otherwise),
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Loop { body, step } => {
                let (exit, top, next) = (self.open_block(), self.open_loop(), self.open_block());
                self.current.loops.push((exit, next));
                self.block(body);
                self.end();
                self.block(step);
                self.current.loops.pop();
                self.jump(top);
                self.end();
                self.end();
            }
            Stmt::Exit | Stmt::Continue | Stmt::Return => {
                self.jump_target(statement).into_iter().for_each(|label| self.jump(label))
            }
            Stmt::Spend(cost, site) => {
                self.op().global_get(Global::Fuel as u32).i64_const((*cost).into()).i64_sub();
                self.holding(ValType::I64, |this, fuel| {
                    this.op()
                        .local_get(fuel)
                        .global_set(Global::Fuel as u32)
                        .local_get(fuel)
                        .i64_const(0)
                        .i64_lt_s();
                });
                self.fail_if(*site, |_| {});
            }
            Stmt::Count(index) => {
                if let Some(counter) = self.context.counters.map(|first| at(first + 8 * index)) {
                    self.op()
                        .i32_const(0)
                        .i32_const(0)
                        .i64_load(counter)
                        .i64_const(1)
                        .i64_add()
                        .i64_store(counter);
                }
            }
            Stmt::Fail(site, value) => {
                self.expression(value);
                self.op().global_set(Global::FaultValue as u32);
                self.fail(*site);
            }
        }
    }

    fn jump_target(&self, statement: &Stmt) -> Option<u32> {
        match statement {
            Stmt::Exit => Some(self.current.loops.last()?.0),
            Stmt::Continue => Some(self.current.loops.last()?.1),
            Stmt::Return => Some(self.current.return_label),
            _ => None,
        }
    }

    fn assign(&mut self, scalar: Scalar, place: &Place, value: &Expr) {
        if let Base::Local(local) = place.base
            && let Home::Register(register) = self.current.homes[local.0 as usize]
        {
            self.expression(value);
            self.op().local_set(register);
            return;
        }
        let offset = self.base(place);
        match value {
            // The store itself drops the high bits.
            Expr::Convert(Scalar::I32 | Scalar::U32, to, inner) if *to == scalar && scalar.size() < 4 => {
                self.expression(inner)
            }
            _ => self.expression(value),
        }
        self.store(scalar, offset);
    }

    pub fn store(&mut self, scalar: Scalar, offset: u32) {
        let (mut op, at) = (self.op(), at(offset));
        match scalar {
            Scalar::I8 | Scalar::U8 => op.i32_store8(at),
            Scalar::I16 | Scalar::U16 => op.i32_store16(at),
            Scalar::I32 | Scalar::U32 => op.i32_store(at),
            Scalar::I64 | Scalar::U64 => op.i64_store(at),
            Scalar::F32 => op.f32_store(at),
            Scalar::F64 => op.f64_store(at),
        };
    }

    pub fn zero(&mut self, address: Address, size: u32) {
        if size > SHORT_RUN {
            self.push_address(address);
            self.op().i32_const(0).i32_const(size as i32).memory_fill(0);
            return;
        }
        for (offset, width) in chunks(size) {
            self.push_base(address.0);
            if width == 16 {
                self.op().v128_const(0).v128_store(at(address.1 + offset));
            } else {
                let scalar = Scalar::unsigned_of(8 * width);
                self.expression(&Expr::Const(scalar, 0));
                self.store(scalar, address.1 + offset);
            }
        }
    }

    fn copy(&mut self, to: &Place, from: &Place, size: u32) {
        let ((to, first), (from, second)) = (self.hold_address(to), self.hold_address(from));
        if size > SHORT_RUN / 2 {
            self.push_address(to);
            self.push_address(from);
            self.op().i32_const(size as i32).memory_copy(0, 0);
        } else {
            for (offset, width) in chunks(size) {
                self.push_base(to.0);
                self.push_base(from.0);
                if width == 16 {
                    self.op().v128_load(at(from.1 + offset)).v128_store(at(to.1 + offset));
                } else {
                    self.load_from_base(Scalar::unsigned_of(8 * width), from.1 + offset);
                    self.store(Scalar::unsigned_of(8 * width), to.1 + offset);
                }
            }
        }
        first.into_iter().chain(second).for_each(|local| self.release(local));
    }

    fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) {
        let has_else = self.effective(otherwise).next().is_some();
        if let ([(condition, body)], false) = (arms, has_else)
            && let Some(label) = self.effective(body).next().and_then(|first| self.jump_target(first))
        {
            self.expression(condition);
            return self.jump_if(label);
        }
        for (index, (condition, body)) in arms.iter().enumerate() {
            self.expression(condition);
            self.open_if(None);
            self.block(body);
            if has_else || index + 1 < arms.len() {
                self.op().else_();
            }
        }
        self.block(otherwise);
        arms.iter().for_each(|_| self.end());
    }

    fn switch(&mut self, switch: &Switch) {
        let (done, otherwise) = (self.open_block(), self.open_block());
        let mut labels: Vec<u32> = switch.arms.iter().map(|_| self.open_block()).collect();
        labels.reverse();
        self.expression(&switch.value);
        let ranges: Vec<_> = switch.ranges.iter().map(|&(low, high, arm)| (low, high, labels[arm])).collect();
        self.holding(value_type(switch.scalar), |this, value| {
            this.decide(value, switch.scalar, &ranges, otherwise)
        });
        for arm in &switch.arms {
            self.end();
            self.block(arm);
            self.jump(done);
        }
        self.end();
        self.block(&switch.otherwise);
        self.end();
    }

    /// Jumps to the label of the range that holds `value`: by comparisons, by a table, or by halving.
    fn decide(&mut self, value: u32, scalar: Scalar, ranges: &[(i128, i128, u32)], otherwise: u32) {
        if ranges.len() <= 5 {
            for &(low, high, label) in ranges {
                if low == high {
                    self.local_with(value, Binary::Equal, scalar, low);
                } else {
                    self.compare_distance(value, Binary::LessOrEqual, scalar, (low, high));
                }
                self.jump_if(label);
            }
            return self.jump(otherwise);
        }
        let (first, last) = (ranges[0].0, ranges[ranges.len() - 1].1);
        if scalar.size() == 4 && last - first < 12 * ranges.len() as i128 {
            let default = self.distance(otherwise);
            let mut table = vec![default; (last - first + 1) as usize];
            ranges.iter().for_each(|&(low, high, label)| {
                table[(low - first) as usize..=(high - first) as usize].fill(self.distance(label))
            });
            self.local_with(value, Binary::Subtract, scalar, first);
            self.op().br_table(table, default);
            return;
        }
        let (lower, upper) = ranges.split_at(ranges.len() / 2);
        self.local_with(value, Binary::Less, scalar, upper[0].0);
        self.open_if(None);
        self.decide(value, scalar, lower, otherwise);
        self.end();
        self.decide(value, scalar, upper, otherwise);
    }
}
