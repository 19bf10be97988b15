//! InfiniBand management datagrams.

#![no_std]
#![forbid(unsafe_code)]
