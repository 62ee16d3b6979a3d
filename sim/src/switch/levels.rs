//! The mapping from a crosspoint's count and class to its level.

use arbiloom_spec::switch::{Mapping, Priority, Scale};
use multiversion::multiversion;

/// Fills in each crosspoint's level. A count of 0 counts as 1, and a class past the last as the last.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
pub fn map_levels(mapping: &Mapping, counts: &[u32], classes: &[u32], levels: &mut [u32]) {
    const MANTISSA_BITS: usize = f32::MANTISSA_DIGITS as usize - 1;
    let (lowest, last_class) = (mapping.shape.levels() - 1, mapping.classes as u32 - 1);
    let most = (1 << mapping.count_bits) - 1;
    let counted = |count: u32| count.min(most).max(1);
    let crosspoints = itertools::izip!(levels, counts, classes);
    match (mapping.priority, mapping.scale) {
        (Priority::Class, _) => {
            let of_class: [u32; 4] = std::array::from_fn(|class| mapping.class_level(class));
            crosspoints.for_each(|(level, _, &class)| *level = of_class[class.min(last_class) as usize]);
        }
        (_, Scale::Linear) => {
            for (level, &count, &class) in crosspoints {
                *level = lowest.saturating_sub((counted(count) << last_class.saturating_sub(class)) - 1);
            }
        }
        (_, Scale::Log) => {
            // A float's bits are its binary logarithm, with straight lines between the powers of two.
            let dropped = MANTISSA_BITS + mapping.octave_bits() - mapping.shape.priority_bits;
            let first_class_adds = mapping.octaves_added(0) as u32;
            for (level, &count, &class) in crosspoints {
                let logarithm = (counted(count) as i32 as f32).to_bits() - 1f32.to_bits();
                let added = (first_class_adds - class.min(last_class)) << MANTISSA_BITS;
                *level = lowest - ((logarithm + added) >> dropped);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use arbiloom_spec::Design;

    use super::*;

    fn levels<const N: usize>(settings: &str, counts: [u32; N], class: u32) -> [u32; N] {
        let design = Design::example("greedy", &format!("traffic=uniform {settings}"));
        let mut levels = [0; N];
        map_levels(&design.switch.unwrap().mapping, &counts, &[class; N], &mut levels);
        levels
    }

    #[test]
    fn each_scale_gives_its_documented_levels() {
        assert_eq!(levels("", [0, 1, 2, 3, 4, 100, 4095, 1 << 30], 0), [191, 191, 175, 167, 159, 86, 0, 0]);
        assert_eq!(levels("priority_bits=3", [1, 2, 4, 8, 16, 32, 99], 0), [5, 4, 3, 2, 1, 0, 0]);
        assert_eq!(levels("priority_bits=1", [1, 2, 99], 0), [1, 0, 0]);
        assert_eq!(levels("classes=3", [4, 8], 2), levels("classes=3", [1, 2], 0));
        assert_eq!(levels("scale=linear priority_bits=4", [1, 2, 15, 99], 0), [15, 14, 1, 1]);
        assert_eq!(levels("scale=linear priority_bits=4 classes=2", [1, 2, 99], 0), [14, 12, 0]);
        assert_eq!(
            [0, 1, 2, 3].map(|class| levels("priority=class classes=3", [9], class)[0]),
            [0, 85, 170, 170]
        );
    }
}
