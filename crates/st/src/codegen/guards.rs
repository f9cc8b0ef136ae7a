//! The checks that stop a run, less those that what is known makes needless.

use super::function::Emitter;
use super::{Global, value_type};
use crate::ir::{Binary, Expr, Guard, LOWEST_ADDRESS, Range, Scalar, SiteId};

/// The values that pass, if they are one run of signed 32-bit integers.
pub fn passing(guard: Guard, scalar: Scalar) -> Option<Range> {
    let Guard::Within(low, high) = guard else { return None };
    let (low, high) = (i32::try_from(low).ok()?, i32::try_from(high).ok()?);
    (scalar == Scalar::I32 || scalar == Scalar::U32 && low >= 0).then_some(Range { low, high })
}

impl Emitter<'_, '_> {
    pub fn guarded(&mut self, guard: Guard, site: SiteId, scalar: Scalar, inner: &Expr) -> Range {
        let (range, passing) = (self.bounded(inner), passing(guard, scalar));
        if passing.is_some_and(|passing| range.is_within(passing))
            || guard == Guard::NonZero && !range.holds(0)
        {
            return range;
        }
        self.holding(value_type(scalar), |this, value| {
            this.guard(guard, site, scalar, value);
            this.op().local_get(value);
        });
        passing.into_iter().for_each(|passing| self.narrow(inner, passing));
        passing.and_then(|passing| range.overlap(passing)).unwrap_or(range)
    }

    fn guard(&mut self, guard: Guard, site: SiteId, scalar: Scalar, value: u32) {
        match guard {
            Guard::Within(low, high) => {
                match (scalar.range().0.max(low.into()), scalar.range().1.min(high.into())) {
                    (low, high) if low > high => _ = self.op().i32_const(1),
                    range => self.compare_distance(value, Binary::Greater, scalar, range),
                }
            }
            Guard::NonZero => self.local_with(value, Binary::Equal, scalar, 0),
            Guard::NonNull => self.local_with(value, Binary::Less, Scalar::U32, LOWEST_ADDRESS.into()),
            // x - x is 0 for a finite x, and else not a number.
            Guard::Finite => {
                self.op().local_get(value).local_get(value);
                self.operator(Binary::Subtract, scalar);
                self.holding(value_type(scalar), |this, difference| {
                    _ = this.op().local_get(difference).local_get(difference)
                });
                // Unlike `<>`, this takes one branch on x86.
                self.operator(Binary::GreaterOrEqual, scalar);
                self.open_hinted_if(true);
                self.otherwise();
                self.fail(site);
                return self.end();
            }
            Guard::Owned(size) => {
                self.local_with(value, Binary::Subtract, Scalar::U32, LOWEST_ADDRESS.into());
                self.op().i64_extend_i32_u().i64_const((size + LOWEST_ADDRESS).into()).i64_add();
                self.op().global_get(Global::StackTop as u32).i64_extend_i32_u().i64_gt_u();
            }
        }
        self.fail_if(site, |this| {
            if matches!(guard, Guard::Within(..) | Guard::Owned(_)) {
                this.op().local_get(value);
                this.convert(scalar, Scalar::I64);
                this.op().global_set(Global::FaultValue as u32);
            }
        });
    }
}
