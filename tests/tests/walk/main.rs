//! Discovery: the walk on the model fabric, the command on the model host, and both under ibsim.

mod by_guid;
mod command;
mod drive;
mod duplicates;
mod find;
mod gaps;
mod load;
mod moves;
mod shapes;
mod simulated;
