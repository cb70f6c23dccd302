//! What threads do together: atomics, warps and block-wide operations.
