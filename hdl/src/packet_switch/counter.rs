//! Counting both ways on one carry chain.

use crate::rtl::{Value, concat};

/// `count + up - down`, for a count of two bits or more.
pub fn counted(count: &Value, up: &Value, down: &Value) -> Value {
    count + concat([up ^ down, (down & !up).repeat(count.width() - 1)])
}
