//! A register of the vector unit, shared out among lanes and lines.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Sub};

/// `WIDTH` numbers: a few lines side by side, each in every lane. As a mask, each is 0 or all ones.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Vector<const WIDTH: usize>(pub [i16; WIDTH]);

impl<const WIDTH: usize> Vector<WIDTH> {
    pub const ZERO: Self = Self([0; WIDTH]);

    #[inline(always)]
    pub fn splat(number: i16) -> Self {
        Self([number; WIDTH])
    }

    #[inline(always)]
    pub fn from_fn(number: impl Fn(usize) -> i16) -> Self {
        let mut vector = Self::ZERO;
        for place in 0..WIDTH {
            vector.0[place] = number(place);
        }
        vector
    }

    /// Each lane's number, for every line.
    #[inline(always)]
    pub fn spread<const LANES: usize>(lanes: &[i16; LANES]) -> Self {
        Self::from_fn(|place| lanes[place % LANES])
    }

    /// Each lane's sum over the lines.
    #[inline(always)]
    pub fn gather<const LANES: usize>(self) -> [i16; LANES] {
        let mut sums = [0i16; LANES];
        for place in 0..WIDTH {
            sums[place % LANES] = sums[place % LANES].wrapping_add(self.0[place]);
        }
        sums
    }

    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(i16, i16) -> i16) -> Self {
        Self::from_fn(|place| join(self.0[place], other.0[place]))
    }

    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        self.zip(other.into(), i16::min)
    }

    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        self.zip(other.into(), i16::max)
    }

    #[inline(always)]
    pub fn equals(self, other: impl Into<Self>) -> Self {
        self.zip(other.into(), |a, b| -i16::from(a == b))
    }

    #[inline(always)]
    pub fn at_least(self, other: impl Into<Self>) -> Self {
        self.zip(other.into(), |a, b| -i16::from(a >= b))
    }

    /// `then` where this mask is set, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn choose(self, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        self & then.into() | !self & otherwise.into()
    }

    /// Over two, toward minus infinity.
    #[inline(always)]
    pub fn halve(self) -> Self {
        Self::from_fn(|place| self.0[place] >> 1)
    }
}

impl<const WIDTH: usize> From<i16> for Vector<WIDTH> {
    #[inline(always)]
    fn from(number: i16) -> Self {
        Self::splat(number)
    }
}

impl<const WIDTH: usize> Not for Vector<WIDTH> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $scalar:path),*) => {$(
        impl<const WIDTH: usize, T: Into<Self>> $trait<T> for Vector<WIDTH> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.zip(other.into(), $scalar)
            }
        }
    )*};
}
operators!(
    Add add i16::wrapping_add,
    Sub sub i16::wrapping_sub,
    BitAnd bitand i16::bitand,
    BitOr bitor i16::bitor,
    BitXor bitxor i16::bitxor
);
