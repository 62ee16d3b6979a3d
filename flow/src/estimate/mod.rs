//! Costs added up over the hierarchy, without synthesising the whole.
