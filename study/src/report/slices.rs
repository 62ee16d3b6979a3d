//! Which lines through a grid a picture shows, when it cannot show them all.

use itertools::Itertools;

use crate::sweep::{Axis, Description};

/// Values of the axes that a picture does not run along.
pub struct Slice {
    /// Those that tell it from the other slices, such as `ports = 3`.
    pub name: String,
    /// The grid point with these values, and the first of every other axis.
    pub origin: usize,
}

pub struct Slices {
    pub all: Vec<Slice>,
    /// What they have in common, and what they leave out.
    pub caption: String,
}

impl Slices {
    /// At most `most` slices across `axes`. One of them passes through `favourite`.
    pub fn new(
        study: &Description,
        axes: impl Iterator<Item = usize>,
        most: usize,
        favourite: Option<usize>,
    ) -> Self {
        // Names come first: three of many numbers show a trend, but each core is a case of its own.
        let axes = axes.sorted_by_key(|&axis| study.axes[axis].is_numeric()).collect_vec();
        let count: usize = axes.iter().map(|&axis| study.axes[axis].values.len()).product();
        let mut room = most;
        let chosen = axes.iter().map(|&at| {
            let axis = &study.axes[at];
            let wanted = if count > most && axis.is_numeric() { room.min(3) } else { room };
            let favourite = favourite.and_then(|point| study.index(point, at));
            let indices = spread(axis, wanted, favourite);
            room /= indices.len();
            (at, indices)
        });
        let chosen = chosen.collect_vec();
        let setting = |at: usize, index| format!("{} = {}", study.axes[at].key, study.axes[at].text(index));
        let (fixed, varied): (Vec<_>, Vec<_>) = chosen.iter().partition(|(_, indices)| indices.len() == 1);
        let origin: usize = fixed.iter().map(|(at, indices)| indices[0] * study.stride(*at)).sum();
        let places = varied.iter().map(|(at, indices)| indices.iter().map(|&index| (*at, index)));
        let slice = |place: Vec<(usize, usize)>| Slice {
            name: place
                .iter()
                .map(|&(at, index)| match &study.axes[at] {
                    axis if axis.values[index].is_str() && !axis.is_numeric() => axis.text(index),
                    _ => setting(at, index),
                })
                .join(", "),
            origin: origin + place.iter().map(|&(at, index)| index * study.stride(at)).sum::<usize>(),
        };
        let all = places.multi_cartesian_product().map(slice).collect_vec();
        let common = fixed.iter().map(|(at, indices)| setting(*at, indices[0])).join(", ");
        let thinned = varied.iter().filter(|(at, indices)| indices.len() < study.axes[*at].values.len());
        let thinned = thinned.map(|(at, _)| &study.axes[*at].key).join(" or ");
        let caption = [
            (!common.is_empty()).then(|| format!("At {common}.")),
            (!thinned.is_empty()).then(|| format!("Not every value of {thinned} is drawn.")),
        ];
        Self { all, caption: caption.into_iter().flatten().join(" ") }
    }
}

/// An axis's indices, by value where they are numbers.
pub fn in_order(axis: &Axis) -> Vec<usize> {
    let numbers = if axis.is_numeric() {
        (0..axis.values.len()).filter_map(|index| axis.number(index)).collect()
    } else {
        vec![0.0; axis.values.len()]
    };
    (0..numbers.len()).sorted_by(|&a, &b| numbers[a].total_cmp(&numbers[b])).collect()
}

/// At most `most` of an axis's indices, evenly from end to end, with `favourite` in place of its neighbour.
pub fn spread(axis: &Axis, most: usize, favourite: Option<usize>) -> Vec<usize> {
    let order = in_order(axis);
    let (count, last) = (most.min(order.len()), order.len() - 1);
    let place = |step: usize| if count == 1 { last / 2 } else { step * last / (count - 1) };
    let mut places = (0..count).map(place).collect_vec();
    if let Some(own) = order.iter().position(|&index| Some(index) == favourite) {
        places.iter_mut().min_by_key(|place| place.abs_diff(own)).into_iter().for_each(|place| *place = own);
    }
    places.into_iter().map(|place| order[place]).collect()
}
