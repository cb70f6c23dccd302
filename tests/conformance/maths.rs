//! The float functions, against their stated bounds.
