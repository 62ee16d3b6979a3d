//! A few slots of one link: each class's arrivals, occupancy and drops.

use arbiloom_sim::sarsa::Slot;
use arbiloom_spec::sarsa::{Cells, Sarsa};

use crate::plot::canvas::{Canvas, Pen};
use crate::plot::{Axis, Chart, Figure, Series};
use crate::view::page::count;

pub const SLOTS: u64 = 100;
/// The width of a snapshot of two classes. One of more classes is twice as wide.
pub const PAIR_WIDTH: u32 = 490;
const PANEL_HEIGHT: u32 = 84;

/// `slots` are those that follow slot `start`.
pub fn figure(sarsa: &Sarsa, scheduler: &str, style: usize, start: u64, slots: &[Slot]) -> Figure {
    let classes = sarsa.classes.len() as u32;
    let width = if classes == 2 { PAIR_WIDTH } else { 2 * PAIR_WIDTH };
    let panel = |class: usize, row: usize| {
        let (label, most, cells): (_, _, fn(&Slot) -> Cells) = match row {
            0 => ("arrived", sarsa.max_arrivals, |slot| slot.arrivals),
            1 => ("waiting", sarsa.classes[class].buffer, |slot| slot.occupancy),
            _ => ("dropped", sarsa.max_arrivals, |slot| slot.drops),
        };
        let title = format!("Class {}, weight {}", class + 1, sarsa.classes[class].weight);
        let (title, x_label, height) = match row {
            0 => (title.as_str(), String::new(), PANEL_HEIGHT + 20),
            1 => ("", String::new(), PANEL_HEIGHT + 14),
            _ if start == 0 => ("", "slot".into(), PANEL_HEIGHT + 20),
            _ => ("", format!("slots after slot {}", count(start)), PANEL_HEIGHT + 20),
        };
        let points =
            (1..).zip(slots).map(|(number, slot)| (f64::from(number), f64::from(cells(slot)[class])));
        let x = Axis::new(x_label).whole().including(0.0).including(SLOTS as f64 + 0.5);
        let y = Axis::new(label).whole().including(most.into());
        // Arrivals are the same on every link, so they take no link's colour.
        let bars = match row {
            0 => Series::bars("", 1.0, points).grey(),
            _ => Series::bars("", 1.0, points).style(style),
        };
        Chart::new(title, x, y).with(bars).size(width / classes, height).figure()
    };

    let drops = |slot: &Slot| {
        sarsa
            .classes
            .iter()
            .zip(slot.drops)
            .map(|(class, drops)| u64::from(class.weight) * u64::from(drops))
            .sum::<u64>()
    };
    let title = format!("Snapshot: {scheduler}");
    let heading = Canvas::paint(&title, (width.into(), 28.0), |canvas| {
        canvas.text((6.0, 14.0), &title, Pen::TITLE);
        let drops = format!("weighted drops: {}", count(slots.iter().map(drops).sum()));
        canvas.text((f64::from(width) - 16.0, 14.0), &drops, Pen::TICK.right());
    });
    let panels = (0..3).map(|row| (0..sarsa.classes.len()).map(|class| panel(class, row)).collect());
    Figure::sheet(&title, [vec![heading]].into_iter().chain(panels))
}
