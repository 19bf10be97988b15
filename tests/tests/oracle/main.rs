//! mad-core's layouts against implementations that we did not write.

mod evidence;
mod fields;
mod libibmad;
mod live_opensm;
mod madump;
mod opensm_header;
mod probe;
mod subnet;
mod table;
mod tshark;
