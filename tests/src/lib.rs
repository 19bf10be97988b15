//! The model fabric, and harnesses for the tests against other implementations.

pub mod ibsim;

pub mod incumbent;
pub mod kernel;

pub mod model;

pub mod topology;
