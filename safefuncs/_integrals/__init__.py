"""The exponential, trigonometric and Fresnel integrals, zeta, and the polylogarithm."""
