#pragma once

constexpr int value = 1;
