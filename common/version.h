#pragma once

#define FUELDBG_VERSION "0.1.0"
