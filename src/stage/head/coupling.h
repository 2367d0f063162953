/* Class probabilities from pairwise ones: the second method of Wu, Lin and Weng (2004).
 *
 * With r_ij the probability of i from pair (i, j), p minimises p'Qp subject to sum(p) = 1, where
 * Q_ii = sum over j != i of r_ji^2 and Q_ij = -r_ji r_ij. Q is singular when the pairs agree, but
 * Q + 11' is positive definite and has the same minimiser: p is (Q + 11')^-1 1, normalised. */
#ifndef SLM_STAGE_HEAD_COUPLING_H
#define SLM_STAGE_HEAD_COUPLING_H

#include <stddef.h>

/* Each r_ij is held within this of 0 and 1. */
#define SLM_PAIR_CLIP 1e-7

/* r[pair * stride] is r_ij for the pairs (0,1), (0,2), ... `work` holds classes^2 numbers. */
void slm_couple(const double *r, size_t stride, size_t classes, double *work, double *p);

#endif
