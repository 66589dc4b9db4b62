#pragma once

/// An entry in a list of layers, tasks, procedures or models. It declares `Type maker()`, which that entry's
/// own file defines, and calls it.
#define PANUM_LISTED(Type, maker) \
  [] {                            \
    extern Type maker();          \
    return maker();               \
  }()
