//! The whole command line, in-process, against the model host and fabric.

mod choice;
mod config;
mod cost;
mod counters;
mod evidence;
mod guards;
mod guide;
mod initramfs;
mod input;
mod json;
mod judging;
mod keys;
mod list;
mod operations;
mod output;
mod property;
mod rates;
mod support;
mod timing;
mod waiting;
mod walking;
