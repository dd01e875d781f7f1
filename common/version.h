#pragma once

#define FUELDBG_VERSION "0.3.0"
