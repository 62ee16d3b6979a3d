//! Every crosspoint's potential, kept as its weight plus a term for its row and one for its column.

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::MAX_PORTS;
use multiversion::multiversion;

/// The lines that a vector holds side by side.
pub const LANES: usize = 16;

/// The compiler turns a loop over the lanes into vector instructions, if its body has no branches.
pub type Vector = [i32; LANES];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Rows,
    Columns,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Rows { Self::Columns } else { Self::Rows }
    }
}

#[repr(C, align(64))]
pub struct Potentials {
    pub terms: [[i32; MAX_PORTS]; 2],
    /// For each side, group of lines by group, each place along them. Lines past the last port mean nothing.
    weights: [Vec<Vector>; 2],
    pub ports: usize,
    /// The low bits of the weights that do not count yet.
    pub hidden_bits: usize,
}

/// Some lines of one side.
pub struct Group<'a> {
    weights: &'a [Vector],
    terms: &'a Vector,
    crossing_terms: &'a [i32],
    hidden_bits: usize,
}

impl Potentials {
    pub fn new(ports: usize) -> Self {
        let weights = [(); 2].map(|()| vec![[0; LANES]; ports.div_ceil(LANES) * ports]);
        Self { terms: [[0; MAX_PORTS]; 2], weights, ports, hidden_bits: 0 }
    }

    /// Takes the `weight` of each level, for working on the lines of `side`.
    #[inline(always)]
    pub fn load(&mut self, side: Side, problem: &Problem, weight: impl Fn(u32) -> i32) {
        let (ports, weights) = (self.ports, &mut self.weights[side as usize]);
        for (row, levels) in problem.levels.chunks_exact(ports).enumerate() {
            if side == Side::Rows {
                let places = weights[row / LANES * ports..].iter_mut().zip(levels);
                places.for_each(|(vector, &level)| vector[row % LANES] = weight(level));
            } else {
                for (group, levels) in levels.chunks(LANES).enumerate() {
                    let lanes = weights[group * ports + row].iter_mut().zip(levels);
                    lanes.for_each(|(lane, &level)| *lane = weight(level));
                }
            }
        }
    }

    #[inline(always)]
    pub fn terms(&self, side: Side) -> &[i32] {
        &self.terms[side as usize][..self.ports]
    }

    #[inline(always)]
    pub fn terms_mut(&mut self, side: Side) -> &mut [i32] {
        &mut self.terms[side as usize][..self.ports]
    }

    pub fn at(&self, row: usize, column: usize) -> i32 {
        let (group, lane) = (self.group(Side::Rows, row / LANES), row % LANES);
        (group.weights[column][lane] >> self.hidden_bits) + group.terms[lane] + group.crossing_terms[column]
    }

    #[inline(always)]
    pub fn group(&self, side: Side, group: usize) -> Group<'_> {
        Group {
            weights: &self.weights[side as usize][group * self.ports..][..self.ports],
            terms: &self.terms[side as usize].as_chunks().0[group],
            crossing_terms: self.terms(side.other()),
            hidden_bits: self.hidden_bits,
        }
    }

    #[inline(always)]
    pub fn groups(&self) -> usize {
        self.ports.div_ceil(LANES)
    }

    /// Adds each line's own step to its potentials. First, if it `doubles`, each takes in a bit of its weight.
    #[inline(always)]
    pub fn step(&mut self, side: Side, steps: &[i32; MAX_PORTS], doubles: bool) {
        for index in 0..self.groups() {
            if doubles {
                for terms in &mut self.terms {
                    terms.as_chunks_mut::<LANES>().0[index].iter_mut().for_each(|term| *term <<= 1);
                }
            }
            let terms = self.terms[side as usize].as_chunks_mut::<LANES>().0[index].iter_mut();
            terms.zip(&steps.as_chunks::<LANES>().0[index]).for_each(|(term, step)| *term += step);
        }
        self.hidden_bits -= usize::from(doubles);
    }

    pub fn raise(&mut self, side: Side, lines: u64, amount: i32) {
        members(lines).for_each(|line| self.terms[side as usize][line] += amount);
    }
}

impl Group<'_> {
    /// Each line's potential at this place.
    #[inline(always)]
    fn at(&self, place: usize) -> Vector {
        self.potentials(&self.weights[place], self.crossing_terms[place])
    }

    #[inline(always)]
    pub fn places(&self) -> impl Iterator<Item = Vector> {
        self.weights.iter().zip(self.crossing_terms).map(|(weights, &term)| self.potentials(weights, term))
    }

    #[inline(always)]
    fn potentials(&self, weights: &Vector, crossing_term: i32) -> Vector {
        let mut vector = *weights;
        for (lane, term) in vector.iter_mut().zip(self.terms) {
            *lane = (*lane >> self.hidden_bits) + term + crossing_term;
        }
        vector
    }
}

/// For each column, the rows whose potential there is at least `threshold`.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn reaching(potentials: &Potentials, threshold: i32, columns: &mut [u64]) {
    columns.fill(0);
    for index in 0..potentials.groups() {
        let group = potentials.group(Side::Rows, index);
        for (column, rows) in columns.iter_mut().enumerate() {
            let (vector, mut mask) = (group.at(column), 0u16);
            for (lane, &potential) in vector.iter().enumerate() {
                mask |= u16::from(potential >= threshold) << lane;
            }
            *rows |= u64::from(mask) << (index * LANES) & all(potentials.ports);
        }
    }
}

/// The greatest potential where these rows cross these columns.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn greatest(potentials: &Potentials, rows: u64, columns: u64) -> i32 {
    let mut tops = [i32::MIN; MAX_PORTS];
    for (index, tops) in tops.as_chunks_mut::<LANES>().0[..potentials.groups()].iter_mut().enumerate() {
        let group = potentials.group(Side::Rows, index);
        for column in members(columns) {
            for (top, potential) in tops.iter_mut().zip(group.at(column)) {
                *top = potential.max(*top);
            }
        }
    }
    members(rows).map(|row| tops[row]).max().unwrap_or(i32::MIN)
}

/// The set of the first `count` lines.
#[inline(always)]
pub fn all(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

#[inline(always)]
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}
