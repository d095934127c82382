// The golden world's hash under each TW_SIMULATION_VERSION. This table is append-only: when a change to the hash is
// intended, raise the version and add a row. test_determinism.py checks the rows against the repository's history.
#pragma once

#include "core/hash.h"

static const struct {
    int version;
    tw_hash hash;
} golden_hashes[] = {
    {1, 0xf467217369b5ce67u}, // release 0.1
    {2, 0x3e02c4946916c0c3u}, // the hash covers the whole state
    {3, 0x783eded387ae39edu}, // `plane` bodies use the contact solver
};
