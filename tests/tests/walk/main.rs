//! Discovery: the walk on the model fabric, the command on the model host, and both under ibsim.

mod by_guid;
mod command;
mod diff;
mod drive;
mod drop_in;
mod duplicates;
mod find;
mod gaps;
mod load;
mod managers;
mod moves;
mod names;
mod shapes;
mod simulated;
mod views;
