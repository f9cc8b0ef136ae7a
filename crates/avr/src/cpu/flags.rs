//! Arithmetic, and its six flags in the form that is cheapest to produce. Few are ever read.

#[derive(Clone, Copy)]
pub struct Flags {
    /// 0 or 1.
    pub carry: u32,
    /// Z is set while this is zero.
    pub nonzero: u32,
    /// The exact signed result: bit 7 is N, bit 8 is S, and V says that they differ. Bit 9 differs from
    /// bit 10 only when the program itself has written a V that breaks this rule.
    signed: i32,
    /// The carries into each bit: bit 4 is H.
    carries: u32,
}

fn extended(byte: u8) -> i32 {
    i32::from(byte as i8)
}

impl Flags {
    #[inline(always)]
    pub fn unpack(sreg: u8) -> Flags {
        let bit = |n: u8| i32::from(sreg >> n & 1);
        Flags {
            carry: u32::from(sreg & 1),
            nonzero: u32::from(!sreg & 2),
            signed: bit(2) << 7 | bit(4) << 8 | (bit(2) ^ bit(3) ^ bit(4)) << 9,
            carries: u32::from(sreg >> 1),
        }
    }

    /// The low six bits of the status register.
    #[inline(always)]
    pub fn pack(self) -> u8 {
        let (n, s) = (u8::from(self.is_negative()), u8::from(self.is_less()));
        let v = n ^ s ^ ((self.signed >> 9 ^ self.signed >> 10) & 1) as u8;
        self.carry as u8
            | u8::from(self.nonzero == 0) << 1
            | n << 2
            | v << 3
            | s << 4
            | (self.carries as u8 & 16) << 1
    }

    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.signed & 0x80 != 0
    }

    #[inline(always)]
    pub fn is_less(self) -> bool {
        self.signed & 0x100 != 0
    }

    #[inline(always)]
    pub fn add(&mut self, a: u8, b: u8, carry: u32) -> u8 {
        let sum = u32::from(a) + u32::from(b) + carry;
        *self = Flags {
            carry: sum >> 8,
            nonzero: sum & 0xFF,
            signed: extended(a) + extended(b) + carry as i32,
            carries: u32::from(a ^ b) ^ sum,
        };
        sum as u8
    }

    #[inline(always)]
    fn difference(&mut self, a: u8, b: u8, borrow: u32, nonzero: u32) -> u8 {
        let difference = u32::from(a).wrapping_sub(u32::from(b) + borrow);
        *self = Flags {
            carry: difference >> 31,
            nonzero: nonzero | difference & 0xFF,
            signed: extended(a) - extended(b) - borrow as i32,
            carries: u32::from(a ^ b) ^ difference,
        };
        difference as u8
    }

    #[inline(always)]
    pub fn subtract(&mut self, a: u8, b: u8) -> u8 {
        self.difference(a, b, 0, 0)
    }

    /// Z stays set only if it was, so that it speaks for all the bytes of a number.
    #[inline(always)]
    pub fn subtract_with_borrow(&mut self, a: u8, b: u8) -> u8 {
        self.difference(a, b, self.carry, self.nonzero)
    }

    /// For logic, INC and DEC, which leave C and H: `a + step`.
    #[inline(always)]
    pub fn step(&mut self, a: u8, step: i32) -> u8 {
        self.signed = extended(a) + step;
        self.nonzero = self.signed as u32 & 0xFF;
        self.signed as u8
    }

    /// `top` is the new bit 7. V is N xor C, which makes S equal to C.
    #[inline(always)]
    pub fn shift_right(&mut self, a: u8, top: u8) -> u8 {
        let result = a >> 1 | top;
        self.carry = u32::from(a & 1);
        self.nonzero = u32::from(result);
        self.signed = i32::from(top) | i32::from(a & 1) << 8;
        result
    }

    #[inline(always)]
    pub fn add_to_word(&mut self, a: u16, step: i32) -> u16 {
        let sum = i32::from(a) + step;
        self.carry = (sum >> 16 & 1) as u32;
        self.nonzero = sum as u32 & 0xFFFF;
        self.signed = (i32::from(a as i16) + step) >> 8;
        sum as u16
    }

    /// The fractional multiplications have a `shift` of 1.
    #[inline(always)]
    pub fn multiply(&mut self, a: i32, b: i32, shift: u32) -> u16 {
        let product = (a * b) as u16;
        self.carry = u32::from(product >> 15);
        self.nonzero = u32::from(product << shift);
        product << shift
    }
}
