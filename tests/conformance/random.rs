//! Philox, against its published vectors.
