//! Finding things on a fabric: the LID of a GUID, the path to a LID, and the subnet managers.
