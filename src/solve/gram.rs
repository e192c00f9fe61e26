//! The Gram matrix AᵀA and its Cholesky factor, as column-major lower triangles.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, Par};

use super::kernel::{Lines, add_dots, with_simd};
use super::{Design, threads};

/// Up to this order, setting up faer's blocked kernels costs more than they save.
const SMALL_ORDER: usize = 16;

/// Above this order faer's own threading does well, and a triangle per thread would be large.
const LARGE_ORDER: usize = 512;

/// The lower triangle of AᵀA.
pub fn gram(a: Design, par: Par) -> Vec<f64> {
    let order = a.columns;
    let par = threads::for_work(par, a.entries.len() * (order / 2 + threads::STREAMING_COST));
    if order > LARGE_ORDER {
        return gram_of_rows(a, 0..a.rows, par);
    }
    let add = |mut total: Vec<f64>, share: Vec<f64>| {
        total.iter_mut().zip(share).for_each(|(total, entry)| *total += entry);
        total
    };
    threads::map_shares(a.rows, par, |rows| gram_of_rows(a, rows, Par::Seq), add)
}

fn gram_of_rows(a: Design, rows: Range<usize>, par: Par) -> Vec<f64> {
    let order = a.columns;
    let mut gram = vec![0.0; order * order];
    if order <= SMALL_ORDER && !a.row_major {
        with_simd!(simd => for block in threads::blocks(rows, 256) {
            let all = a.lines(block);
            for j in 0..order {
                let later = Lines { entries: &all.entries[j * all.stride..], count: order - j, ..all };
                let column = &mut gram[j * order + j..];
                add_dots::<_, false>(simd, later, [all.line(j), &[]], [column, &mut []]);
            }
        });
        return gram;
    }
    let block = a.view().subrows(rows.start, rows.len());
    matmul(
        MatMut::from_column_major_slice_mut(&mut gram, order, order),
        BlockStructure::TriangularLower,
        Accum::Replace,
        block.transpose(),
        BlockStructure::Rectangular,
        block,
        BlockStructure::Rectangular,
        1.0,
        par,
    );
    gram
}

/// Overwrites `gram` with its Cholesky factor, or returns `None` at a pivot that is not positive.
pub fn factor(gram: &mut [f64], order: usize, par: Par) -> Option<()> {
    if order <= SMALL_ORDER {
        return factor_small(gram, order);
    }
    let par = threads::for_work(par, order.pow(3) / 64);
    let gram = MatMut::from_column_major_slice_mut(gram, order, order);
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(order, par, <_>::default()));
    let stack = MemStack::new(&mut memory);
    cholesky_in_place(gram, <_>::default(), par, stack, <_>::default()).ok().map(drop)
}

fn factor_small(gram: &mut [f64], order: usize) -> Option<()> {
    for j in 0..order {
        let (done, rest) = gram.split_at_mut(j * order);
        let column = &mut rest[j..order];
        for earlier in done.chunks_exact(order) {
            let (weight, earlier) = (earlier[j], &earlier[j..]);
            column.iter_mut().zip(earlier).for_each(|(entry, other)| *entry -= weight * other);
        }
        let scale = (column[0] > 0.0).then(|| column[0].sqrt().recip())?;
        column.iter_mut().for_each(|entry| *entry *= scale);
    }
    Some(())
}
