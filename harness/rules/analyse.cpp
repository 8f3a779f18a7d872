#include "rules/analyse.hpp"
