#pragma once

#define FUELDBG_VERSION "0.2.0"
