//! IF and CASE.

use super::expressions::is_trivial;
use super::function::Emitter;
use super::value_type;
use crate::ir::{Binary, Expr, Node, Scalar, Stmt, Switch, Unary};

/// Whether it is surely 0 or 1. A BOOL variable need not be, since a pointer can put any byte there.
fn is_truth(value: &Expr) -> bool {
    match value {
        Expr::Unary(op, ..) => *op == Unary::IsZero,
        Expr::Binary(Binary::And, _, a, b) => is_truth(b) || is_truth(a),
        Expr::Binary(Binary::Or, _, a, b) => is_truth(b) && is_truth(a),
        Expr::Binary(op, ..) => op.compares(),
        _ => false,
    }
}

/// Whether nobody can tell if it has been evaluated.
fn may_be_skipped(value: &Expr) -> bool {
    let mut is_inert = true;
    Node::Expr(value).walk(&mut |node| {
        is_inert &=
            !matches!(node, Node::Expr(Expr::Then(..) | Expr::Call(_) | Expr::Host(..) | Expr::Guard(..)))
    });
    is_inert
}

impl Emitter<'_, '_> {
    /// An IF whose two arms give one variable cheap values needs no jump, and so cannot be guessed wrong.
    fn as_choice(&self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) -> Option<Stmt> {
        let [(condition, then)] = arms else { return None };
        let [first, second] = [then, otherwise].map(|arm| {
            let mut statements = self.effective(arm);
            match (statements.next(), statements.next()) {
                (Some(Stmt::Store(scalar, place, value)), None) if is_trivial(value) => {
                    Some((self.subject(*scalar, place)?, *scalar, place, value))
                }
                _ => None,
            }
        });
        let ((subject, scalar, place, then), (other, .., otherwise)) = first.zip(second)?;
        (subject == other).then(|| {
            Stmt::Store(
                scalar,
                place.clone(),
                condition.clone().choose(scalar, then.clone(), otherwise.clone()),
            )
        })
    }

    pub fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) {
        if let Some(choice) = self.as_choice(arms, otherwise) {
            return self.statement(&choice);
        }
        let done = self.open_block();
        for (index, (condition, body)) in arms.iter().enumerate() {
            if let Some(label) = self.effective(body).next().and_then(|first| self.jump_target(first)) {
                self.jump_when(condition, true, label);
            } else if index + 1 == arms.len() && self.effective(otherwise).next().is_none() {
                self.jump_when(condition, false, done);
                self.block(body);
            } else {
                let next = self.open_block();
                self.jump_when(condition, false, next);
                self.block(body);
                self.jump(done);
                self.end();
            }
        }
        self.block(otherwise);
        self.end();
    }

    /// Jumps if `condition` turns out as `holds`. A comparison that jumps at once is one operation for the
    /// processor, and one whose result is kept for an AND or an OR is three.
    fn jump_when(&mut self, condition: &Expr, holds: bool, label: u32) {
        match condition {
            Expr::Unary(Unary::IsZero, _, inner) => self.jump_when(inner, !holds, label),
            Expr::Binary(op @ (Binary::And | Binary::Or), scalar, a, b)
                if self.first_slot.is_some() && (is_truth(b) || is_truth(a)) && may_be_skipped(b) =>
            {
                let side = |this: &mut Self, side: &Expr, holds, label| match op {
                    Binary::And if !is_truth(side) => {
                        this.jump_on(&side.clone().with(Binary::And, *scalar, 1), holds, label)
                    }
                    _ => this.jump_when(side, holds, label),
                };
                let (deciding, past) = (*op == Binary::Or, self.open_block());
                side(self, a, deciding, if deciding == holds { label } else { past });
                side(self, b, holds, label);
                self.end();
            }
            _ => self.jump_on(condition, holds, label),
        }
    }

    /// The same, with the condition evaluated whole.
    fn jump_on(&mut self, condition: &Expr, holds: bool, label: u32) {
        if self.known.is_none() {
            return;
        }
        match self.condition(condition) {
            Some(truth) if truth == holds => self.jump(label),
            Some(_) => {}
            None => {
                if !holds {
                    self.op().i32_eqz();
                }
                let before = self.known;
                self.assume(condition, holds);
                self.jump_if(label);
                self.known = before;
                self.assume(condition, !holds);
            }
        }
    }

    pub fn switch(&mut self, switch: &Switch) {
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
            let default = self.reach(otherwise);
            let mut table = vec![default; (last - first + 1) as usize];
            ranges.iter().for_each(|&(low, high, label)| {
                table[(low - first) as usize..=(high - first) as usize].fill(self.reach(label))
            });
            self.local_with(value, Binary::Subtract, scalar, first);
            self.op().br_table(table, default);
            self.known = None;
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
