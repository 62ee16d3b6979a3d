//! The virtual output queues: one for each crosspoint and class.

use std::collections::VecDeque;

use arbiloom_spec::switch::{MAX_CLASSES, Priority, Switch};

use super::Cell;

pub struct Inputs {
    ports: usize,
    classes: usize,
    priority: Priority,
    buffers: [u32; MAX_CLASSES],
    /// The slots in which the cells came, by crosspoint and then by class.
    queues: Vec<VecDeque<u32>>,
    /// By crosspoint: its cells, and if it has any, its most urgent class and its oldest cell's slot.
    pub lengths: Vec<u32>,
    pub top_classes: Vec<u32>,
    oldest: Vec<u32>,
    ages: Vec<u32>,
}

impl Inputs {
    pub fn new(switch: &Switch) -> Self {
        let (shape, classes) = (switch.mapping.shape, switch.classes.len());
        Self {
            ports: shape.ports,
            classes,
            priority: switch.mapping.priority,
            buffers: super::buffers(switch, |class| class.input_buffer),
            queues: vec![VecDeque::new(); shape.crosspoints() * classes],
            lengths: vec![0; shape.crosspoints()],
            top_classes: vec![0; shape.crosspoints()],
            oldest: vec![0; shape.crosspoints()],
            ages: vec![0; if switch.mapping.priority == Priority::Age { shape.crosspoints() } else { 0 }],
        }
    }

    /// Queues the cell if it fits.
    #[inline]
    pub fn admit(&mut self, cell: Cell) -> bool {
        let crosspoint = usize::from(cell.input) * self.ports + usize::from(cell.output);
        let queue = &mut self.queues[crosspoint * self.classes + usize::from(cell.class)];
        if queue.len() as u32 == self.buffers[usize::from(cell.class)] {
            return false;
        }
        queue.push_back(cell.arrived);
        self.lengths[crosspoint] += 1;
        self.summarise(crosspoint);
        true
    }

    /// The cell that a granted crosspoint sends.
    ///
    /// Each class counts its oldest cell's wait twice as heavily as the next class does, and the heaviest
    /// wait goes, so every class gets its turn. Only [`Priority::Class`] serves in strict order.
    #[inline]
    pub fn take(&mut self, input: usize, output: usize, now: u32) -> Cell {
        let crosspoint = input * self.ports + output;
        let queues = &mut self.queues[crosspoint * self.classes..][..self.classes];
        let mut class = self.top_classes[crosspoint] as usize;
        if self.classes > 1 && self.priority != Priority::Class {
            let wait = |class: usize| {
                let age = |&arrived: &u32| u64::from(now.wrapping_sub(arrived)) + 1;
                queues[class].front().map_or(0, age) << (MAX_CLASSES - class)
            };
            class = (class..self.classes).rev().max_by_key(|&class| wait(class)).unwrap_or(class);
        }
        let arrived = queues[class].pop_front().expect("a core grants only where a cell waits");
        self.lengths[crosspoint] -= 1;
        self.summarise(crosspoint);
        Cell { arrived, input: input as u8, output: output as u8, class: class as u8 }
    }

    /// Brings the ages up to date, if they are what counts.
    #[inline]
    pub fn age(&mut self, now: u32) {
        self.ages
            .iter_mut()
            .zip(&self.oldest)
            .for_each(|(age, &oldest)| *age = now.wrapping_sub(oldest).wrapping_add(1));
    }

    /// Each crosspoint's count for the mapping.
    #[inline]
    pub fn counts(&self) -> &[u32] {
        if self.priority == Priority::Age { &self.ages } else { &self.lengths }
    }

    /// Each queue's class, and the slots in which its cells came.
    pub fn queues(&self) -> impl Iterator<Item = (usize, &VecDeque<u32>)> {
        (0..self.classes).cycle().zip(&self.queues)
    }

    #[inline]
    fn summarise(&mut self, crosspoint: usize) {
        let queues = &self.queues[crosspoint * self.classes..][..self.classes];
        if self.classes > 1 {
            self.top_classes[crosspoint] =
                queues.iter().position(|queue| !queue.is_empty()).unwrap_or(0) as u32;
        }
        if self.priority == Priority::Age {
            let heads = queues.iter().filter_map(|queue| queue.front().copied());
            let older = |a: u32, b: u32| if (a.wrapping_sub(b) as i32) < 0 { a } else { b };
            self.oldest[crosspoint] = heads.reduce(older).unwrap_or(0);
        }
    }
}
