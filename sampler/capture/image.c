#include "capture/image.h"

struct pcsamp_image pcsamp_image;
