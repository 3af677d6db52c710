// Takes the place of src/precompiled.h in the tests.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "src/precompiled.h"
