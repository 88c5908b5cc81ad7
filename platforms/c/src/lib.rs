//! Trodden as a C library. The doc comments of its functions and types become `include/trodden.h`.
//!
//! # Safety
//!
//! Every function trusts its caller for what cannot be checked: that a pointer which is not null
//! leads to as many live values as it is said to, and that a handle has not been freed. Only
//! [`pointer`] follows pointers.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod bytes;
mod contact;
mod ground;
mod pointer;
mod query;
mod scene;
mod status;
mod terrain;
mod ticks;
mod traction;
mod values;
mod weather;
mod window;
