//! Discovery: the walk on the model fabric, the command on the model host, and both under ibsim.

#[cfg(feature = "tools")]
mod baseline;
#[cfg(feature = "tools")]
mod beside_debian;
mod by_guid;
mod command;
mod diff;
mod drive;
mod drop_in;
mod duplicates;
mod fabrics;
#[cfg(feature = "tools")]
mod fence;
mod find;
mod gaps;
mod load;
mod managers;
mod moves;
mod names;
mod shapes;
#[cfg(feature = "tools")]
mod simulated;
mod views;
