// What nearly every test includes.
#pragma once

#include <sycl/sycl.hpp>

#include <gtest/gtest.h>
