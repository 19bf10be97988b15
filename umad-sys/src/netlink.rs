//! RDMA netlink, by which a multi-plane adapter is given its SMI device.
