#pragma once

#define FUELDBG_VERSION "0.4.0"
