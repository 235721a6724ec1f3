"""The wire contract. These structs are also the domain's values, so no type exists twice."""
