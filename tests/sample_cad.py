"""Small STEP and IGES files whose shapes are known by arithmetic."""

from itertools import pairwise

import numpy as np

FLAGS = {True: ".T.", False: ".F."}


class Entities:
    def __init__(self, noise):
        self.lines = []
        self.noise = noise

    def __call__(self, text):
        self.lines.append(f"#{len(self.lines) + 1}={text};")
        return f"#{len(self.lines)}"

    def triple(self, kind, numbers):
        numbers = np.add(numbers, self.noise())
        return self(f"{kind}('',({','.join(f'{number:.14E}' for number in numbers)}))")

    def frame(self, origin=(0, 0, 0), up=(0, 0, 1), across=(1, 0, 0)):
        axes = f"{self.triple('DIRECTION', up)},{self.triple('DIRECTION', across)}"
        return self(f"AXIS2_PLACEMENT_3D('',{self.triple('CARTESIAN_POINT', origin)},{axes})")

    def vertex(self, point):
        return self(f"VERTEX_POINT('',{self.triple('CARTESIAN_POINT', point)})")

    def arc(self, start, end, frame, radius):
        circle = self(f"CIRCLE('',{frame},{radius:.14E})")
        return self(f"EDGE_CURVE('',{start},{end},{circle},.T.)")

    def line(self, start, end, point, way):
        vector = self(f"VECTOR('',{self.triple('DIRECTION', way / np.linalg.norm(way))},1.)")
        line = self(f"LINE('',{self.triple('CARTESIAN_POINT', point)},{vector})")
        return self(f"EDGE_CURVE('',{start},{end},{line},.T.)")

    def face(self, surface, sense, *loops):
        """A loop is a list of edges, each with its sense."""
        bounds = []
        for loop in loops:
            edges = [self(f"ORIENTED_EDGE('',*,*,{edge},{FLAGS[way]})") for edge, way in loop]
            ring = self(f"EDGE_LOOP('',({','.join(edges)}))")
            bounds.append(self(f"FACE_BOUND('',{ring},.T.)"))
        return self(f"ADVANCED_FACE('',({','.join(bounds)}),{self(surface)},{FLAGS[sense]})")

    def solid(self, faces):
        shell = self(f"CLOSED_SHELL('',({','.join(faces)}))")
        return self(f"MANIFOLD_SOLID_BREP('',{shell})")


def cylinder(add, radius, height):
    rims, faces = [], []
    for z in 0, height:
        start, frame = add.vertex((radius, 0, z)), add.frame((0, 0, z))
        rims.append(add.arc(start, start, frame, radius))
        faces.append(add.face(f"PLANE('',{frame})", z > 0, [(rims[-1], z > 0)]))
    side = f"CYLINDRICAL_SURFACE('',{add.frame()},{radius:f})"
    return add.solid([*faces, add.face(side, True, [(rims[0], True)], [(rims[1], False)])])


def ring(add, profile, across):
    """An anticlockwise polygon of (radius, z), turned about z. Its curves and surfaces start at
    `across`, and its seams are at x."""
    points = np.insert(np.array(profile, float), 1, 0, axis=1)
    starts = [add.vertex(point) for point in points]
    frames = [add.frame((0, 0, z), across=across) for _, z in profile]
    rims = [add.arc(starts[i], starts[i], frames[i], profile[i][0]) for i in range(len(profile))]
    faces = []
    for i in range(-1, len(profile) - 1):
        out, _, rise = way = points[i + 1] - points[i]
        first, second = (rims[i], True), (rims[i + 1], False)
        if rise == 0:
            faces.append(add.face(f"PLANE('',{frames[i]})", out < 0, [first], [second]))
            continue
        seam = add.line(starts[i], starts[i + 1], points[i], way)
        frame = add.frame((0, 0, points[i, 2]), (0, 0, np.sign(out * rise) or 1), across)
        side = f"CYLINDRICAL_SURFACE('',{frame},{points[i, 0]:.14E})"
        cone = f"CONICAL_SURFACE('',{frame},{points[i, 0]:.14E},{np.arctan(abs(out / rise)):.14E})"
        loop = [first, (seam, True), second, (seam, False)]
        faces.append(add.face(cone if out else side, rise > 0, loop))
    return add.solid(faces)


def backward(edges):
    return [(edge, not sense) for edge, sense in reversed(edges)]


def wedge(add, outer, inner, first, last):
    """What lies of a hollow ball between two longitudes, in degrees."""
    up = np.array([0, 0, 1])
    poles = {z: add.vertex(z * up) for z in (-outer, -inner, inner, outer)}
    low, high = (
        (add.line(poles[start], poles[end], start * up, up), False)
        for start, end in ((-outer, -inner), (inner, outer))
    )
    meridians, faces = [], []
    for angle, sense in (np.radians(first), True), (np.radians(last), False):
        out = np.array([np.cos(angle), np.sin(angle), 0])
        frame = add.frame(up=np.cross(out, up), across=out)
        for radius in outer, inner:
            between = [add.vertex(radius * (0.8 * out + z * up)) for z in (-0.6, 0.6)]
            ends = pairwise([poles[-radius], *between, poles[radius]])
            meridians.append([(add.arc(*pair, frame, radius), True) for pair in ends])
        loop = [*meridians[-2], high, *backward(meridians[-1]), low]
        faces.append(add.face(f"PLANE('',{frame})", sense, loop if sense else backward(loop)))
    for i, (radius, sense) in enumerate([(outer, True), (inner, False)]):
        loop = meridians[i + 2] + backward(meridians[i])
        sphere = f"SPHERICAL_SURFACE('',{add.frame()},{radius:.14E})"
        faces.append(add.face(sphere, sense, loop if sense else backward(loop)))
    return add.solid(faces)


def step_of(*sizes, shape=cylinder, prefix=".MILLI.", noise=lambda: 0, file=None):
    """An assembly of two red instances of the shape, named "pin", the second 30 along x.

    What `noise` returns is added to each point and direction. With `file`, the shape is in that.
    """
    add = Entities(noise)
    units = [
        add(f"(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT({prefix},.METRE.))"),
        add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))"),
        add("(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT())"),
    ]
    space = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({','.join(units)}))"
        "REPRESENTATION_CONTEXT('',''))"
    )
    use = add("APPLICATION_CONTEXT('design')")

    def product(name, representation):
        context = add(f"PRODUCT_CONTEXT('',{use},'mechanical')")
        made = add(f"PRODUCT('{name}','{name}','',({context}))")
        formed = add(f"PRODUCT_DEFINITION_FORMATION('','',{made})")
        stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{use},'design')")
        defined = add(f"PRODUCT_DEFINITION('design','',{formed},{stage})")
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{defined})")
        add(f"SHAPE_DEFINITION_REPRESENTATION({shape},{representation})")
        return defined

    origin, places = add.frame(), [add.frame(), add.frame((30, 0, 0))]
    solid = add.frame() if file else shape(add, *sizes)
    own = add(
        f"{'' if file else 'ADVANCED_BREP_'}SHAPE_REPRESENTATION('',({origin},{solid}),{space})"
    )
    whole = add(f"SHAPE_REPRESENTATION('',({','.join(places)}),{space})")
    pin, pair = product("pin", own), product("pair", whole)
    if file:
        kind = add("DOCUMENT_TYPE('geometry')")
        document = add(f"DOCUMENT_FILE('{file}','','',{kind},'',$)")
        add(f"DOCUMENT_REPRESENTATION_TYPE('digital',{document})")
        add(f"APPLIED_DOCUMENT_REFERENCE({document},'',({pin}))")
    for place in places:
        usage = add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('{place}','','',{pair},{pin},$)")
        moved = add(f"ITEM_DEFINED_TRANSFORMATION('','',{origin},{place})")
        related = add(
            f"(REPRESENTATION_RELATIONSHIP('','',{own},{whole})"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({moved})"
            "SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{usage})")
        add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({related},{shape})")
    style = add("COLOUR_RGB('',1.,0.,0.)")
    for wrapper in (
        "FILL_AREA_STYLE_COLOUR('',{})",
        "FILL_AREA_STYLE('',({}))",
        "SURFACE_STYLE_FILL_AREA({})",
        "SURFACE_SIDE_STYLE('',({}))",
        "SURFACE_STYLE_USAGE(.BOTH.,{})",
        "PRESENTATION_STYLE_ASSIGNMENT(({}))",
        f"STYLED_ITEM('',({{}}),{solid})",
        f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',({{}}),{space})",
    ):
        style = add(wrapper.format(style))
    header = [
        "FILE_DESCRIPTION((''),'2;1');",
        "FILE_NAME('','',(''),(''),'','','');",
        "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));",
    ]
    lines = ["ISO-10303-21;", "HEADER;", *header, "ENDSEC;", "DATA;", *add.lines, "ENDSEC;"]
    return "\n".join([*lines, "END-ISO-10303-21;", ""]).encode()


def iges_of(sides, gap=0):
    """A box in inches, as six loose B-spline faces, each moved out by a share of its side."""
    entries, parameters = [], []
    for face in range(6):
        depth = 1 + gap if face % 2 else -gap
        corners = [np.roll([depth, u, v], face // 2) * sides for v in (0, 1) for u in (0, 1)]
        rows = ["128,1,1,1,1,0,0,1,0,0,0.,0.,1.,1.,0.,0.,1.,1.,1.,1.,1.,1.,"]
        rows += ["".join(f"{number:.6f}," for number in corner) for corner in corners]
        rows.append("0.,1.,0.,1.;")
        first = [128, len(parameters) + 1, 0, 0, 0, 0, 0, 0, "00000000"]
        for fields in first, [128, 0, 0, len(rows), 0]:
            entries.append("".join(f"{field:>8}" for field in fields))
        parameters += [f"{row:64}{2 * face + 1:8}" for row in rows]
    header = ["1H,,1H;,,,,,32,38,6,308,15,,1.,1,2HIN,1,1.,15H20260101.000000,1E-6,100.,", ",,11,0;"]
    sections = {"S": [""], "G": header, "D": entries, "P": parameters}
    sections["T"] = ["".join(f"{name}{len(rows):7}" for name, rows in sections.items())]
    return "".join(
        f"{row:72}{name}{number:7}\n"
        for name, rows in sections.items()
        for number, row in enumerate(rows, 1)
    ).encode()
